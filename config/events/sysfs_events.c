/* Finds the PMUs that a spec such as uncore_imc/cas_count_read/, or a bare name, stands for. */
#include <fnmatch.h>
#include <string.h>

#include "config/events/parser.h"
#include "config/events/pmu.h"
#include "config/files.h"

bool parser_fail_pmu(struct parser *parser, struct span name)
{
    struct folder_walk walk = {.folder = sysfs_open(parser->settings->sysfs, SYSFS_PMUS)};
    struct suggestion suggestion = {.typed = name};

    for (const char *pmu; (pmu = folder_next(&walk));)
        suggestion_offer(&suggestion, span_of(pmu));
    folder_close(walk.folder);
    return parser_fail(parser, "this machine has no PMU", name, suggestion.phrase,
                       "see `pmushim doctor`");
}

static void bind_machine(struct parser *parser, struct event *event, int folder, const char *pmu)
{
    char buffer[512];
    struct span cpus = file_text(folder, "cpumask", buffer, sizeof buffer);

    /* Each CPU has its own model-specific registers, and the PMU lists none. */
    if (!cpus.size && !strcmp(pmu, "msr")) {
        int all = sysfs_open(parser->settings->sysfs, "devices/system/cpu");
        cpus = file_text(all, "online", buffer, sizeof buffer);
        folder_close(all);
    }
    if (cpus.size && (event->cpus = parser_keep(parser, cpus)))
        event->flags |= EVENT_MACHINE;
}

void event_bind(struct parser *parser, struct event *event, int folder, const char *pmu)
{
    span_copy(event->pmu, sizeof event->pmu, span_of(pmu));
    event->hardware = pmu_is_core(pmu);
    if (!event->hardware) {
        bind_machine(parser, event, folder, pmu);
        return;
    }
    const struct core_pmus *cores = parser_cores(parser);
    for (size_t i = 0; cores->count > 1 && i < cores->count; i++)
        if (!strcmp(cores->pmu[i].name, pmu))
            event->core = (uint8_t)(i + 1);
}

/* "imc", "uncore_imc" and "uncore_imc_*" all stand for uncore_imc_0 and its siblings. */
static bool in_family(struct span name, const char *pmu)
{
    struct span rest = span_of(pmu);
    char pattern[EVENT_WORD_MAX];

    if (span_find(name, "*?[") < name.size)
        return span_copy(pattern, sizeof pattern, name) &&
               (fnmatch(pattern, pmu, 0) == 0 ||
                (span_take(&rest, "uncore_") && fnmatch(pattern, rest.at, 0) == 0));
    if (!span_is(span_first(name, 7), "uncore_"))
        span_take(&rest, "uncore_");
    if (!name.size || !span_same(span_first(rest, name.size), name))
        return false;
    rest = span_after(rest, name.size);
    uint64_t number;
    return !rest.size || (span_take(&rest, "_") && span_integer(rest, 16, &number));
}

static bool has_event(int folder, struct span name)
{
    int events = folder_open(folder, "events");
    char entry[EVENT_NAME_MAX];
    bool found = folder_find(events, name, entry, sizeof entry) && pmu_entry_is_event(entry);

    folder_close(events);
    return found;
}

/* Folders come in no order, so each new event moves back to its place. */
static void keep_sorted(struct event_list *list, size_t first)
{
    for (size_t i = list->count - 1;
         i > first && list->events[i].attr.type < list->events[i - 1].attr.type; i--) {
        struct event moved = list->events[i];
        list->events[i] = list->events[i - 1];
        list->events[i - 1] = moved;
    }
}

/* Adds an event on each PMU of a family; with no family, on each that knows terms as a name. */
static bool add_on_pmus(struct parser *parser, const struct span *family, struct span terms)
{
    struct folder_walk walk = {.folder = sysfs_open(parser->settings->sysfs, SYSFS_PMUS)};
    size_t first = parser->list->count;

    for (const char *pmu; !parser->failed && (pmu = folder_next(&walk));) {
        if (family && !in_family(*family, pmu))
            continue;
        int folder = folder_open(walk.folder, pmu);
        struct event *event;
        uint64_t type;
        if ((family || has_event(folder, terms)) && file_integer(folder, "type", &type) &&
            (event = parser_add(parser, (uint32_t)type, 0))) {
            event_bind(parser, event, folder, pmu);
            terms_apply(parser, event, folder, terms);
            keep_sorted(parser->list, first);
        }
        folder_close(folder);
    }
    folder_close(walk.folder);
    return parser->failed || parser->list->count > first;
}

bool resolve_sysfs_name(struct parser *parser, struct span name)
{
    return add_on_pmus(parser, nullptr, name);
}

bool resolve_pmu(struct parser *parser, struct span name, struct span terms)
{
    return add_on_pmus(parser, &name, terms);
}
