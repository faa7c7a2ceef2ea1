/* Encodes the terms between a spec's slashes by a PMU's format and events folders. */
#include <stdio.h>

#include "config/events/generic.h"
#include "config/events/parser.h"
#include "config/events/pmu.h"
#include "config/files.h"

/* Named events go first and whole configs next, so that a term overrides both wherever it stands.
 */
enum round { ROUND_NAMES, ROUND_CONFIGS, ROUND_FIELDS, ROUNDS };

struct encoder {
    struct parser *parser;
    struct event *event;
    int formats, events; /* the PMU's folders */
    struct span typed;   /* all that the user wrote */
};

struct term {
    struct span name, value;
    bool has_value;
};

/* perf takes these for each event; here they are settings, or have no bearing. */
static const char idle_terms[] = "call-graph|stack-size|time|inherit|no-inherit|percore|metric-id";

static bool term_next(struct span *rest, struct term *term)
{
    while (rest->size) {
        size_t size = 0;
        for (bool quoted = false; size < rest->size && (quoted || rest->at[size] != ','); size++)
            quoted ^= rest->at[size] == '\'' || rest->at[size] == '"';
        struct span text = span_trim(span_first(*rest, size));
        *rest = span_after(*rest, size + 1);
        term->has_value = span_find(text, "=") < text.size;
        term->value = text;
        term->name = span_trim(span_cut(&term->value, "="));
        term->value = span_trim(term->value);
        if (text.size)
            return true;
    }
    return false;
}

static const char configs[] = "config|config1|config2";

/* name is one of those. */
static __u64 *config_named(struct event *event, struct span name)
{
    if (span_is(name, "config"))
        return &event->attr.config;
    return span_is(name, "config1") ? &event->attr.config1 : &event->attr.config2;
}

static bool term_number(struct encoder *encoder, const struct term *term, uint64_t *number)
{
    *number = 1;
    if (!term->has_value || span_integer(term->value, 10, number))
        return true;
    return parser_fail(encoder->parser, "bad number", term->value, "",
                       "write it in decimal or as 0x3c, in at most 64 bits");
}

static bool find_format(const struct encoder *encoder, struct span name, char entry[EVENT_WORD_MAX])
{
    /* Intel's manuals and the kernel name these differently. */
    static const char *const synonyms[] = {"offcore_rsp|offcore_response", "inv|invert",
                                           "cmask|counter_mask", "any|anythread"};

    if (folder_find(encoder->formats, name, entry, EVENT_WORD_MAX))
        return true;
    for (size_t i = 0; i < sizeof synonyms / sizeof *synonyms; i++) {
        struct span names = span_of(synonyms[i]);
        if (span_among(name, synonyms[i]))
            return folder_find(encoder->formats, span_cut(&names, "|"), entry, EVENT_WORD_MAX);
    }
    return false;
}

/* A format such as "config:0-7,32-35" lists the bits that the value fills, lowest first. */
static void set_field(struct encoder *encoder, const struct term *term, const char *entry)
{
    char buffer[96];
    struct span bits = file_text(encoder->formats, entry, buffer, sizeof buffer);
    struct span word = span_cut(&bits, ":");
    __u64 *config = config_named(encoder->event, word);
    uint64_t value;
    unsigned width = 0;

    if (!term_number(encoder, term, &value) || (!span_among(word, configs) && !value))
        return;
    if (!span_among(word, configs)) {
        parser_fail(encoder->parser, "cannot encode", term->name, "",
                    "only config, config1 and config2 are supported");
        return;
    }
    for (unsigned bit, last; span_take_range(&bits, &bit, &last);)
        for (; bit <= last && bit < 64; bit++, width++, value >>= 1)
            *config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
    if (value) {
        (void)snprintf(buffer, sizeof buffer, "%s takes at most %#llx", entry,
                       width < 64 ? (1ULL << width) - 1 : ~0ULL);
        parser_fail(encoder->parser, "too large a value", term->value, "", buffer);
    }
}

static void set_name(struct encoder *encoder, struct span name)
{
    if (name.size >= 2 && span_find(name, "'\"") == 0)
        name = span_after(span_first(name, name.size - 1), 1);
    if (!name.size || !span_copy(encoder->event->name, EVENT_NAME_MAX - 8, name))
        parser_fail(encoder->parser, "bad name", name, "", "write 1 to 200 characters");
}

static void set_rate(struct encoder *encoder, const struct term *term)
{
    uint64_t number;

    if (!term_number(encoder, term, &number))
        return;
    encoder->event->attr.sample_period = number;
    encoder->event->attr.freq = number && span_is(term->name, "freq");
}

static void fail_term(struct encoder *encoder, const struct term *term)
{
    struct suggestion suggestion = {.typed = term->name};
    const int folders[] = {encoder->formats, encoder->events};

    suggestion_offer_each(&suggestion, "name|period|freq|config|config1|config2");
    for (size_t i = 0; i < (term->has_value ? 1U : 2U); i++) {
        struct folder_walk walk = {.folder = folders[i]};
        for (const char *entry; (entry = folder_next(&walk));)
            if (pmu_entry_is_event(entry))
                suggestion_offer(&suggestion, span_of(entry));
    }
    parser_fail(encoder->parser, term->has_value ? "unknown term" : "unknown event or term",
                term->name, suggestion.phrase, "see `pmushim list -v`");
}

static void read_scale(struct encoder *encoder, const char *entry)
{
    struct event *event = encoder->event;
    char path[EVENT_NAME_MAX + 8];
    char buffer[96];

    (void)snprintf(path, sizeof path, "%s.scale", entry);
    struct span scale = file_text(encoder->events, path, buffer, sizeof buffer);
    span_take_real(&scale, &event->scale);
    (void)snprintf(path, sizeof path, "%s.unit", entry);
    span_copy(event->unit, sizeof event->unit,
              file_text(encoder->events, path, buffer, sizeof buffer));
}

static void encode(struct encoder *encoder, struct span terms, bool from_sysfs);

static bool use_sysfs_event(struct encoder *encoder, struct span name)
{
    const struct generic_event *generic = generic_find(name);
    char entry[EVENT_NAME_MAX];
    char buffer[256];
    bool found = folder_find(encoder->events, name, entry, sizeof entry);

    for (struct span names = span_of(generic ? generic->names : ""); !found && names.size;)
        found = folder_find(encoder->events, span_cut(&names, "|"), entry, sizeof entry);
    if (!found || !pmu_entry_is_event(entry))
        return false;
    encode(encoder, file_text(encoder->events, entry, buffer, sizeof buffer), true);
    read_scale(encoder, entry);
    return true;
}

/* Takes the encoding of a generic or vendor name, as in cpu_atom/LLC-loads/, from the part of it
 * that belongs to this PMU. */
static bool use_other_name(struct encoder *encoder, struct span name)
{
    struct parser *parser = encoder->parser;
    struct event *event = encoder->event;
    size_t first = parser->list->count;
    bool found = false;

    if (!resolve_generic(parser, name) && !resolve_alias(parser, name))
        resolve_vendor(parser, &name);
    for (size_t i = first; i < parser->list->count; i++) {
        const struct event *other = &parser->list->events[i];
        if (other->attr.type == event->attr.type ||
            (other->hardware && event->hardware && other->core == event->core)) {
            event->attr = other->attr;
            found = true;
            break;
        }
    }
    parser->list->count = first;
    return found;
}

static bool user_gives(const struct encoder *encoder, struct span name)
{
    struct term term;

    for (struct span rest = encoder->typed; term_next(&rest, &term);)
        if (span_same(term.name, name))
            return true;
    return false;
}

static void encode_name(struct encoder *encoder, const struct term *term, bool from_sysfs)
{
    uint64_t code;

    if (term->has_value || from_sysfs) {
        fail_term(encoder, term);
    } else if (!use_sysfs_event(encoder, term->name)) {
        if (raw_event_config(term->name, &code))
            encoder->event->attr.config = code;
        else if (!use_other_name(encoder, term->name))
            fail_term(encoder, term);
    }
}

static void encode_term(struct encoder *encoder, const struct term *term, enum round round,
                        bool from_sysfs)
{
    char entry[EVENT_WORD_MAX];
    uint64_t number;

    if (from_sysfs && span_is(term->value, "?")) {
        if (!user_gives(encoder, term->name))
            parser_fail(encoder->parser, "missing term", term->name, "", "give it a value");
    } else if (span_among(term->name, configs)) {
        if (round == ROUND_CONFIGS && term_number(encoder, term, &number))
            *config_named(encoder->event, term->name) = number;
    } else if (span_is(term->name, "name")) {
        set_name(encoder, term->value);
    } else if (span_among(term->name, "period|freq")) {
        if (round == ROUND_FIELDS)
            set_rate(encoder, term);
    } else if (find_format(encoder, term->name, entry)) {
        if (round == ROUND_FIELDS)
            set_field(encoder, term, entry);
    } else if (round == ROUND_NAMES && !span_among(term->name, idle_terms)) {
        encode_name(encoder, term, from_sysfs);
    }
}

static void encode(struct encoder *encoder, struct span terms, bool from_sysfs)
{
    struct term term;

    for (enum round round = 0; round < ROUNDS; round++)
        for (struct span rest = terms; !encoder->parser->failed && term_next(&rest, &term);)
            encode_term(encoder, &term, round, from_sysfs);
}

bool terms_apply(struct parser *parser, struct event *event, int folder, struct span terms)
{
    struct encoder encoder = {parser, event, folder_open(folder, "format"),
                              folder_open(folder, "events"), terms};

    encode(&encoder, terms, false);
    folder_close(encoder.formats);
    folder_close(encoder.events);
    return !parser->failed;
}
