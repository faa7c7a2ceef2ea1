/* The events that the settings name, encoded for perf_event_open. Nothing here opens one. */
#ifndef PMUSHIM_CONFIG_EVENTS_EVENT_H
#define PMUSHIM_CONFIG_EVENTS_EVENT_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "config/problem.h"
#include "include/format.h"
#include "include/settings.h"

enum { EVENT_NAME_MAX = 256, EVENT_WORD_MAX = 48 };

enum event_kind {
    EVENT_KIND_PERF,     /* opened from attr */
    EVENT_KIND_USAGE,    /* read from the usage fields alone: user_time, the default set */
    EVENT_KIND_DURATION, /* duration_time: has no cell, no usage and no cause in a profile */
    EVENT_KIND_CPU,      /* sampled "cpu": CPU time by the best source; attr is the task clock */
};

struct event {
    /* Holds what the spec says: type, configs, exclusions, precise_ip, pinned, and sample_period or
     * sample_freq where a term gave one. Pointers in it (a probe's path) live as long as the list.
     */
    struct perf_event_attr attr;
    enum event_kind kind;
    uint16_t flags;   /* EVENT_TIME, EVENT_CPU, EVENT_MACHINE, EVENT_DEFAULT */
    uint16_t group;   /* neighbours with the same number are read as one group where they fit */
    uint32_t usage;   /* USAGE_BITs that give the same count without perf, or 0 */
    bool modes_given; /* the user chose u, k or h, so the event is never narrowed */
    double scale;
    char name[EVENT_NAME_MAX]; /* as shown; the parts of one event on several PMUs share it */
    char pmu[EVENT_WORD_MAX];  /* set on such parts */
    char unit[EVENT_WORD_MAX];
};

struct event_list {
    size_t count;
    struct event events[FORMAT_MAX_COUNTED];
};

/* Each fills a list from its setting and returns the number of mistakes reported. After a mistake
 * the list holds the default. With default settings, neither allocates or loads anything. */
int event_list_counted(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems);
int event_list_sampled(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems);

#endif
