/* pmushim list: the events and metrics that this machine has, and what a spec encodes to. */
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "config/cause.h"
#include "config/events/catalog.h"
#include "config/events/pmu.h"
#include "config/files.h"
#include "config/metric.h"
#include "config/suggest.h"
#include "report/cmd/command.h"
#include "report/cmd/perf_io.h"
#include "report/cmd/setup.h"
#include "report/util/text.h"

enum { FLAG_VERBOSE, FLAG_DETAILS };

static const struct flag_syntax syntax = {
    .usage = "list [OPTIONS] [PATTERN | hardware | software | cache | pmu | vendor | tracepoint | "
             "metric]...",
    .settings = NAMING_SETTINGS,
    .own = {[FLAG_VERBOSE] = {"verbose", 'v', .help = "show descriptions, and each PMU's terms"},
            [FLAG_DETAILS] = {"details", .help = "show encodings"},
            {"encode", 0, "SPEC", "open nothing, and print the events of SPEC as JSON", true,
             SETTING_EVENTS}},
};

enum { NAME_COLUMNS = 46, STATE_COLUMNS = 13 };

struct listing {
    struct setup *setup;
    const char *kind; /* of the last entry shown */
    size_t shown;
    struct suggestion suggestion;
    const char *tracepoint_state;
    bool causes[CAUSES];
};

static bool pattern_matches(const char *pattern, const char *kind, const char *text)
{
    static const char *const kinds[] = {"hardware|hw", "software|sw", "cache|hwcache",  "pmu",
                                        "vendor",      "tracepoint",  "metric|metrics", "alias"};

    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_among(span_of(pattern), kinds[i]))
            return span_among(span_of(kind), kinds[i]);
    return strpbrk(pattern, "*?[") ? fnmatch(pattern, text, FNM_CASEFOLD) == 0
                                   : strcasestr(text, pattern) != nullptr;
}

/* Says whether to show an entry, and begins its section if that is new. */
static bool begin_entry(struct listing *listing, const char *kind, const char *spec,
                        struct span names)
{
    char **patterns = listing->setup->flags.rest;
    bool wanted = !*patterns;
    char name[EVENT_NAME_MAX];

    while (names.size && span_copy(name, sizeof name, span_cut(&names, "|"))) {
        for (char **pattern = patterns; *pattern; pattern++)
            wanted |=
                pattern_matches(*pattern, kind, name) || pattern_matches(*pattern, kind, spec);
        if (!wanted && !listing->shown)
            suggestion_offer(&listing->suggestion, span_of(name));
    }
    if (wanted && (!listing->shown++ || strcmp(kind, listing->kind) != 0))
        printf("%s%s:\n", listing->shown > 1 ? "\n" : "", listing->kind = kind);
    return wanted;
}

static void put_name(const char *name)
{
    int width = text_width(name);

    fputs("  ", stdout);
    text_put(stdout, name);
    printf("%*s", width < NAME_COLUMNS ? NAME_COLUMNS - width : 1, "");
}

static void put_detail(const char *text)
{
    if (!*text)
        return;
    fputs("      ", stdout);
    text_put(stdout, text);
    putchar('\n');
}

static const char *try_to_open(struct listing *listing, const struct event_list *list)
{
    static struct counter_plan plan;
    static struct counter_set set;
    struct format_cell cells[FORMAT_MAX_COUNTED];

    counter_plan_make(&plan, list, &perf_io, &set, cells);
    counter_set_close(&set, &perf_io);
    const struct format_event *first = &plan.described[0];
    unsigned cause = first->cause;
    if (first->flags & EVENT_MACHINE) {
        counter_set_open_machine(&set, &plan, &perf_io, cells);
        counter_set_close(&set, &perf_io);
        cause = cells[first->cell].cause;
    }
    if (cause && !first->usage) {
        listing->causes[cause] = true;
        return "not counted";
    }
    return first->flags & EVENT_MACHINE    ? "machine-wide"
           : first->flags & EVENT_NARROWED ? "user mode"
                                           : "ok";
}

static void put_encodings(const struct event_list *list)
{
    for (const struct event *event = list->events; event < list->events + list->count; event++) {
        const struct perf_event_attr *attr = &event->attr;
        if (event->kind != EVENT_KIND_PERF)
            continue;
        printf("      %s%stype=%u config=%#llx", event->pmu, *event->pmu ? ": " : "", attr->type,
               attr->config);
        if (attr->config1 || attr->config2)
            printf(" config1=%#llx config2=%#llx", attr->config1, attr->config2);
        if (event->scale != 1 || *event->unit)
            printf(" scale=%g %s", event->scale, event->unit);
        putchar('\n');
    }
}

static void show_event(struct listing *listing, const char *spec, const char *encoded,
                       struct span aliases, const char *help)
{
    struct setup *setup = listing->setup;
    /* Closing a tracepoint takes the kernel a long time, and all need the same rights. */
    bool is_tracepoint = strcmp(listing->kind, "tracepoint") == 0;
    const char *state = is_tracepoint ? listing->tracepoint_state : nullptr;
    bool valid = (!state || setup->flags.own[FLAG_DETAILS]) && encoded &&
                 event_list_parse(&setup->counted, &setup->settings, encoded, "", nullptr) &&
                 setup->counted.count;

    if (!state)
        state = valid ? try_to_open(listing, &setup->counted) : "unavailable";
    if (is_tracepoint && valid)
        listing->tracepoint_state = state;
    put_name(spec);
    printf("%-*s", aliases.size ? STATE_COLUMNS : 0, state);
    printf("%s%.*s\n", aliases.size ? "or " : "", SPAN_ALL(aliases));
    if (setup->flags.own[FLAG_VERBOSE])
        put_detail(help);
    if (setup->flags.own[FLAG_DETAILS] && valid)
        put_encodings(&setup->counted);
}

static void visit_entry(void *context, const struct catalog_entry *entry)
{
    struct span aliases = entry->names;
    struct span name = span_cut(&aliases, "|");
    const char *slash = entry->pmu.size ? "/" : "";
    char *spec = memory_printf("%.*s%s%.*s%s", SPAN_ALL(entry->pmu), slash, SPAN_ALL(name), slash);

    if (begin_entry(context, entry->kind, spec, entry->names))
        show_event(context, spec, spec, aliases, entry->help);
    free(spec);
}

static void show_terms(struct listing *listing, int devices, const char *pmu)
{
    char *spec = memory_printf("%s/TERM=VALUE,.../", pmu);
    char *path = memory_printf("%s/format", pmu);
    struct folder_walk terms = {.folder = folder_open(devices, path)};
    char bits[96];

    if (terms.folder >= 0 && begin_entry(listing, "pmu terms", spec, span_of(pmu))) {
        printf("  %s\n", spec);
        for (const char *term; (term = folder_next(&terms));) {
            struct span text = file_text(terms.folder, term, bits, sizeof bits);
            printf("      %-20s %.*s\n", term, SPAN_ALL(text));
        }
    }
    folder_close(terms.folder);
    free(path);
    free(spec);
}

static void show_metrics(struct listing *listing)
{
    struct metric_walk walk = {.formulas = span_of(listing->setup->settings.formulas)};
    struct metric metric;

    while (metric_next(&walk, &metric)) {
        struct span aliases = metric.names;
        struct span first = span_cut(&aliases, "|");
        char *name = memory_printf("%.*s", SPAN_ALL(first));
        if (begin_entry(listing, "metric", name, metric.names)) {
            put_name(name);
            printf("%.*s\n", SPAN_ALL(metric.expression));
        }
        free(name);
    }
}

static int show_all(struct setup *setup)
{
    const char *pattern = *setup->flags.rest ? *setup->flags.rest : "";
    struct listing listing = {setup, .suggestion = {.typed = span_of(pattern)}};
    struct folder_walk pmus = {.folder = sysfs_open(setup->settings.sysfs, SYSFS_PMUS)};

    catalog_walk(&setup->settings, &(struct catalog_visitor){visit_entry, &listing});
    VEC_EACH (event, &setup->files.events)
        if (begin_entry(&listing, "vendor", event->name, span_of(event->name)))
            show_event(&listing, event->name, event->spec, span_of(""), event->help);
    for (const char *pmu; setup->flags.own[FLAG_VERBOSE] && (pmu = folder_next(&pmus));)
        show_terms(&listing, pmus.folder, pmu);
    folder_close(pmus.folder);
    show_metrics(&listing);
    for (unsigned cause = 0; cause < CAUSES; cause++)
        if (listing.causes[cause])
            printf("\nnot counted: %s\n", cause_text(cause));
    if (listing.shown)
        return STATUS_OK;
    text_warn("no event matches \"%s\"%s; see `pmushim list` and `pmushim doctor`", pattern,
              listing.suggestion.phrase);
    return STATUS_FAILED;
}

static void put_string(const char *key, const char *text)
{
    char *valid = text_valid(text);
    json_t *string = json_string(valid);

    printf("\"%s\": ", key);
    json_dumpf(string, stdout, JSON_ENCODE_ANY);
    fputs(", ", stdout);
    json_decref(string);
    free(valid);
}

/* By hand, because jansson has no unsigned 64-bit integers. */
static void put_encoded(const struct event *event)
{
    const struct perf_event_attr *attr = &event->attr;

    fputs("  {", stdout);
    put_string("name", event->name);
    if (*event->pmu)
        put_string("pmu", event->pmu);
    if (event->probed)
        put_string("probe", event->probed);
    if (event->cpus)
        put_string("cpus", event->cpus);
    if (*event->unit)
        put_string("unit", event->unit);
    if (attr->sample_period)
        printf("\"%s\": %llu, ", attr->freq ? "sample_freq" : "sample_period", attr->sample_period);
    printf("\"type\": %u, \"config\": %llu, \"config1\": %llu, \"config2\": %llu, ", attr->type,
           attr->config, event->probed ? 0 : attr->config1, attr->config2);
    printf(
        "\"exclude_user\": %d, \"exclude_kernel\": %d, \"exclude_hv\": %d, \"exclude_idle\": %d, "
        "\"exclude_host\": %d, \"exclude_guest\": %d, \"precise_ip\": %d, \"pinned\": %d, ",
        attr->exclude_user, attr->exclude_kernel, attr->exclude_hv, attr->exclude_idle,
        attr->exclude_host, attr->exclude_guest, attr->precise_ip, attr->pinned);
    printf("\"bp_type\": %u, \"group\": %u, \"scale\": %.17g}", attr->bp_type, event->group,
           event->scale);
}

static int encode(struct setup *setup)
{
    const struct event_list *list = &setup->counted;

    if (!event_list_parse(&setup->counted, &setup->settings, setup->settings.events, "--encode",
                          &problems_to_stderr))
        return STATUS_USAGE;
    if (!list->count || *setup->flags.rest) {
        text_warn("--encode takes one list of events, as in `pmushim list --encode cycles:u,cs`");
        return STATUS_USAGE;
    }
    for (size_t i = 0; i < list->count; i++) {
        puts(i ? "," : "[");
        put_encoded(&list->events[i]);
    }
    puts("\n]");
    return STATUS_OK;
}

static int list(struct setup *setup)
{
    if (!setup_load(setup, ""))
        return STATUS_USAGE;
    return setup->flags.setting[SETTING_EVENTS] ? encode(setup) : show_all(setup);
}

int cmd_list(int argc, char **argv)
{
    return setup_run(&syntax, argc, argv, list);
}
