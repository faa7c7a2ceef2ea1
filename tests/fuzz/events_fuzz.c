/* Any bytes as events, aliases and formulas, on the made-up machines. None of those has a uprobe
 * PMU, so no path in the input is ever opened. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "config/events/event.h"
#include "config/metric.h"
#include "config/table.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void count_line(void *context, const char *line)
{
    if (strchr(line, '\n') || ++*(int *)context > 1)
        abort();
}

static void take_line(struct span *text, struct settings *settings, enum setting_id id)
{
    char *field = (char *)settings + setting_table[id].offset;

    span_copy(field, SETTINGS_LIST_MAX, span_first(span_cut(text, "\n"), SETTINGS_LIST_MAX - 1));
    settings->origin[id] = ORIGIN_VARIABLE;
}

static void check_list(const struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        const struct event *event = &list->events[i];
        if (!event->name[0] || event->core > list->cores.count ||
            (event->flags & EVENT_MACHINE && !event->cpus))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const machines[] = {"skx", "adl", "neoverse", "vm"};
    static const struct metric_count counts[] = {{"cycles:u", 3}, {"cs", 0}, {"task-clock", 2}};
    static struct settings settings;
    static struct event_list list;
    struct span text = {(const char *)data, size};
    struct metric_value values[4];
    int lines = 0;
    /* A suggestion reads every name there is, so only some inputs ask for messages. */
    const struct problem_sink *sink =
        size % 7 ? nullptr : &(struct problem_sink){count_line, &lines};

    snprintf(settings.sysfs, sizeof settings.sysfs, "tests/events/sysfs/%s", machines[size % 4]);
    settings.all_user = size % 5 == 0;
    take_line(&text, &settings, SETTING_EVENTS);
    take_line(&text, &settings, SETTING_ALIASES);
    take_line(&text, &settings, SETTING_FORMULAS);
    take_line(&text, &settings, SETTING_METRICS);
    memcpy(settings.sample, settings.events, sizeof settings.sample);
    int mistakes = event_list_counted(&list, &settings, sink);
    if (sink && mistakes != lines)
        abort();
    check_list(&list);
    event_list_sampled(&list, &settings, nullptr);
    check_list(&list);
    metrics_compute(settings.formulas, counts, 3, values, 4);
    return 0;
}
