#include "config/events/parser.h"

#include <string.h>

#include "config/events/pmu.h"

bool parser_fail(struct parser *parser, const char *what, struct span part, const char *hint,
                 const char *remedy)
{
    char origin[SETTING_PLACE_MAX];
    const char *place = parser->place ? parser->place : origin;

    if (parser->failed)
        return false;
    parser->failed = true;
    if (!parser->place)
        setting_place(parser->settings, parser->setting, parser->settings->origin[parser->setting],
                      origin);
    if (!parser->spec.size || span_same(part, parser->spec))
        problem_report(parser->problems, "%s: %s \"%.*s\"%s; %s", place, what, SPAN_SHOWN(part),
                       hint, remedy);
    else
        problem_report(parser->problems, "%s: %s \"%.*s\" in \"%.*s\"%s; %s", place, what,
                       SPAN_SHOWN(part), SPAN_SHOWN(parser->spec), hint, remedy);
    return false;
}

struct event *parser_add(struct parser *parser, uint32_t type, uint64_t config)
{
    struct event_list *list = parser->list;

    static_assert(FORMAT_MAX_COUNTED == 128 && FORMAT_MAX_SAMPLED == 32, "the message says so");
    if (list->count == (parser->sampling ? FORMAT_MAX_SAMPLED : FORMAT_MAX_COUNTED)) {
        parser_fail(parser, "no room for", parser->spec, "",
                    "count at most 128 events, and sample at most 32");
        return nullptr;
    }
    struct event *event = &list->events[list->count++];
    memset(event, 0, sizeof *event);
    event->attr.size = sizeof event->attr;
    event->attr.type = type;
    event->attr.config = config;
    event->group = parser->group;
    event->scale = 1;
    return event;
}

const char *parser_keep(struct parser *parser, struct span text)
{
    struct event_list *list = parser->list;
    char *kept = list->pool + list->pool_used;

    if (!span_copy(kept, sizeof list->pool - list->pool_used, text)) {
        parser_fail(parser, "no room for", text, "", "name fewer probes, or shorter paths");
        return nullptr;
    }
    list->pool_used += text.size + 1;
    return kept;
}

const struct core_pmus *parser_cores(struct parser *parser)
{
    if (!parser->cores_read)
        core_pmus_find(&parser->list->cores, parser->settings->sysfs);
    parser->cores_read = true;
    return &parser->list->cores;
}

void event_marks_place(struct parser *parser, struct event *event)
{
    if (parser->sampling && !parser->settings->rate_given)
        event->attr.sample_period = 1;
}
