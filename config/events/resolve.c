/* Decides what kind of name a spec holds. */
#include <errno.h>
#include <string.h>

#include "config/events/catalog.h"
#include "config/events/generic.h"
#include "config/events/parser.h"
#include "config/events/pmu.h"
#include "config/files.h"

static void offer_entry(void *context, const struct catalog_entry *entry)
{
    for (struct span names = entry->names; names.size;)
        suggestion_offer(context, span_cut(&names, "|"));
}

static bool is_modifiers(struct span text)
{
    while (text.size && strchr(MODIFIER_LETTERS, *text.at))
        text = span_after(text, 1);
    return !text.size;
}

static const char *tracepoint_remedy(const struct parser *parser)
{
    int tracefs = tracefs_open(parser->settings->sysfs);

    folder_close(tracefs);
    if (tracefs >= 0)
        return "see `pmushim list tracepoint`";
    return tracefs == -EACCES ? "a tracepoint needs the right to read /sys/kernel/tracing"
                              : "a tracepoint needs `mount -t tracefs nodev /sys/kernel/tracing`";
}

static bool fail_unknown(struct parser *parser, struct span text)
{
    struct span rest = text;
    struct span name = span_cut(&rest, ":");
    struct span second = span_cut(&rest, ":");
    const char *remedy = "see `pmushim list`";

    if (!name.size)
        return parser_fail(parser, "no event before", text, "", "write one, as in cycles:u");
    bool is_long = !is_modifiers(second);
    /* Manuals print names in capitals, and tracepoints have none. */
    if (is_long && *name.at == folded(*name.at)) {
        name = span_first(text, name.size + 1 + second.size);
        remedy = tracepoint_remedy(parser);
    } else if (is_long || span_find(name, ".") < name.size) {
        name = is_long ? text : name;
        remedy = vendor_available() ? "see `pmushim list vendor`; for a new CPU, use --event-files"
                                    : "vendor names need libpfm4, or --event-files";
    } else if (is_digit(*name.at)) {
        remedy = "a raw code is written as r3c";
    }
    struct suggestion suggestion = {.typed = name};
    if (parser->problems)
        catalog_walk(parser->settings, &(struct catalog_visitor){offer_entry, &suggestion});
    if (parser->sampling)
        suggestion_offer_each(&suggestion, "cpu|none");
    return parser_fail(parser, "unknown event", name, suggestion.phrase, remedy);
}

bool resolve_alias(struct parser *parser, struct span name)
{
    struct span spec = parser->spec;
    bool found = false;

    if (parser->in_alias || !parser->settings->origin[SETTING_ALIASES])
        return false;
    parser->in_alias = true;
    /* A name that is defined several times has a part for each. */
    for (struct span rest = span_of(parser->settings->aliases); rest.size && !parser->failed;) {
        struct span definition = span_cut(&rest, ";");
        struct span letters;
        size_t first = parser->list->count;
        if (!name.size || !span_same(name, span_trim(span_cut(&definition, "="))))
            continue;
        found = true;
        parser->spec = span_trim(definition);
        if (resolve_spec(parser, &letters))
            modifiers_apply(parser, first, letters, false);
    }
    parser->in_alias = false;
    parser->spec = spec;
    return found;
}

/* A generic name may be written with underscores, but Arm's cpu_cycles and Intel's LLC_MISSES are
 * events of their own. */
static bool may_be_vendors(struct span name)
{
    const struct generic_event *generic = generic_find(name);

    return span_find(name, "_") < name.size && !(generic && generic->type == PERF_TYPE_SOFTWARE);
}

bool resolve_name(struct parser *parser, struct span *letters)
{
    struct span rest = *letters;
    struct span name = span_cut(&rest, ":");
    /* Followed by a word, as in L1D:REPLACEMENT, it is first taken for part of a longer name. */
    bool plain = is_modifiers(span_first(rest, span_find(rest, ":")));
    bool found = false;

    if (!name.size)
        return false;
    if (!plain && (resolve_tracepoint(parser, letters) || resolve_vendor(parser, letters)))
        return true;
    if (!may_be_vendors(name))
        found = resolve_generic(parser, name);
    found = found || resolve_alias(parser, name) || resolve_sysfs_name(parser, name);
    if (!found && plain && resolve_vendor(parser, letters))
        return true;
    if (!found && !resolve_generic(parser, name))
        return false;
    *letters = rest;
    return true;
}

/* Applies terms to an event that was given by its name, as in cycles/period=1000/. */
static void add_terms(struct parser *parser, struct event *event, struct span terms)
{
    bool coded = event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_HW_CACHE;
    const char *pmu =
        event->pmu[0] || !event->hardware ? event->pmu : parser_cores(parser)->pmu[0].name;
    int devices = sysfs_open(parser->settings->sysfs, SYSFS_PMUS);
    int folder = coded ? folder_open(devices, pmu) : -ENOENT;

    terms_apply(parser, event, folder, terms);
    folder_close(folder);
    folder_close(devices);
}

static bool resolve_with_terms(struct parser *parser, struct span *letters)
{
    struct span head = span_cut(letters, "/");
    struct span terms = span_first(*letters, terms_end(*letters));
    size_t first = parser->list->count;

    if (terms.size == letters->size)
        return parser_fail(parser, "no closing slash in", parser->spec, "",
                           "write PMU/TERM=VALUE,.../");
    *letters = span_after(*letters, terms.size + 1);
    if (resolve_pmu(parser, head, terms))
        return !parser->failed;
    struct span own_letters = head;
    if (!resolve_name(parser, &own_letters))
        return parser_fail_pmu(parser, head);
    if (!parser->failed)
        modifiers_apply(parser, first, own_letters, false);
    for (size_t i = first; i < parser->list->count && !parser->failed; i++)
        add_terms(parser, &parser->list->events[i], terms);
    return !parser->failed;
}

bool resolve_spec(struct parser *parser, struct span *letters)
{
    *letters = parser->spec;
    if (resolve_breakpoint(parser, letters) || resolve_probe(parser, letters))
        return !parser->failed;
    if (span_find(*letters, "/") < letters->size)
        return resolve_with_terms(parser, letters);
    return resolve_name(parser, letters) ? !parser->failed : fail_unknown(parser, parser->spec);
}
