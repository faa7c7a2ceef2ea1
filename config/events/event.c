#include "config/events/event.h"

#include <string.h>

#include "config/events/parser.h"

static struct parser parser_start(struct event_list *list, const struct settings *settings,
                                  enum setting_id setting, const struct problem_sink *problems)
{
    list->count = list->pool_used = 0;
    list->cores.known = false;
    list->cores.count = 0;
    return (struct parser){.list = list,
                           .settings = settings,
                           .problems = problems,
                           .setting = setting,
                           .sampling = setting == SETTING_SAMPLE};
}

bool event_list_parse(struct event_list *list, const struct settings *settings, const char *text,
                      const char *place, const struct problem_sink *problems)
{
    struct parser parser = parser_start(list, settings, SETTING_EVENTS, problems);

    parser.place = place;
    return parse_list(&parser, span_of(text));
}

/* A profile's reader adds up the events that share a name, so one named twice is kept once. */
static void drop_repeats(struct parser *parser)
{
    struct event_list *list = parser->list;
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        const struct event *event = &list->events[i];
        const struct event *twin = nullptr;
        for (size_t j = 0; j < kept && !twin; j++)
            if (!strcmp(list->events[j].name, event->name) &&
                !strcmp(list->events[j].pmu, event->pmu))
                twin = &list->events[j];
        if (twin &&
            (twin->attr.type != event->attr.type || twin->attr.config != event->attr.config ||
             twin->attr.config2 != event->attr.config2 ||
             twin->attr.exclude_user != event->attr.exclude_user ||
             twin->attr.exclude_kernel != event->attr.exclude_kernel ||
             (!event->probed && twin->attr.config1 != event->attr.config1)))
            parser_fail(parser, "two events are named", span_of(event->name), "",
                        "give each its own name");
        if (!twin && kept++ != i)
            list->events[kept - 1] = *event;
    }
    list->count = kept;
}

static void add_default_counters(struct parser *parser)
{
    parse_list(parser, span_of("task-clock,page-faults,context-switches,"
                               "{cycles,instructions,branches,branch-misses}"));
    for (size_t i = 0; i < parser->list->count; i++) {
        struct event *event = &parser->list->events[i];
        event->flags |= EVENT_DEFAULT;
        if (event->usage)
            event->kind = EVENT_KIND_USAGE;
    }
}

static void add_counters(struct parser *parser)
{
    const struct settings *settings = parser->settings;
    /* Asking for the origin first leaves the pages of an unset list untouched. */
    struct span text = span_of(settings->origin[SETTING_EVENTS] ? settings->events : "");

    if (!span_is(text, "none") && parse_list(parser, text) && !parser->list->count)
        add_default_counters(parser);
    if (settings->origin[SETTING_METRICS] || settings->origin[SETTING_FORMULAS])
        add_metric_events(parser);
    drop_repeats(parser);
}

int event_list_counted(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems)
{
    struct parser parser = parser_start(list, settings, SETTING_EVENTS, problems);

    add_counters(&parser);
    if (!parser.failed)
        return 0;
    parser = parser_start(list, settings, SETTING_EVENTS, problems);
    add_default_counters(&parser);
    return 1;
}

static void check_sampled(struct parser *parser, struct event *event)
{
    struct span name = span_of(event->name);
    bool all_modes = !event->attr.exclude_user && !event->attr.exclude_kernel;

    if (event->kind == EVENT_KIND_USAGE || event->kind == EVENT_KIND_DURATION ||
        event->flags & EVENT_MACHINE)
        parser_fail(parser, "cannot sample", name, "", "it can only be counted, in PMUSHIM_EVENTS");
    if (parser->settings->period_is_time && !(event->flags & EVENT_TIME) &&
        !event->attr.sample_period)
        parser_fail(parser, "the period is a time, which does not suit", name, "",
                    "give a count of events, or a frequency");
    if (event->kind == EVENT_KIND_WALL && !all_modes)
        parser_fail(parser, "elapsed time has no modes, so cannot sample", name, "", "write wall");
    /* Only perf's clock can leave out a mode. */
    if (event->kind == EVENT_KIND_CPU && !all_modes)
        event->kind = EVENT_KIND_PERF;
    event->flags &= (uint16_t)~EVENT_CPU;
    if (event->flags & EVENT_TIME && all_modes && event->kind != EVENT_KIND_WALL)
        event->flags |= EVENT_CPU;
}

int event_list_sampled(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems)
{
    struct parser parser = parser_start(list, settings, SETTING_SAMPLE, problems);
    struct span text = span_of(settings->sample);

    if (span_is(text, "none"))
        return 0;
    parse_list(&parser, text);
    drop_repeats(&parser);
    for (size_t i = 0; i < list->count; i++)
        check_sampled(&parser, &list->events[i]);
    if (!list->count)
        parser_fail(&parser, "no event in", text, "", "name one, or write none");
    if (!parser.failed)
        return 0;
    parser = parser_start(list, settings, SETTING_SAMPLE, problems);
    parse_list(&parser, span_of("cpu"));
    return 1;
}
