/* The events that the settings name, encoded for perf_event_open. Nothing here opens one. */
#ifndef PMUSHIM_CONFIG_EVENTS_EVENT_H
#define PMUSHIM_CONFIG_EVENTS_EVENT_H

#include <linux/perf_event.h>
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
    EVENT_KIND_WALL,     /* sampled "wall": elapsed time; the same attr gives its part on a CPU */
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
    bool kernel_only; /* it only happens in the kernel, so narrowing would make it 0 */
    bool hardware;    /* it needs a core PMU */
    uint8_t core;     /* 1 + the index of its PMU where a machine has several kinds of core, or 0 */
    uint8_t parts;    /* on the first of the neighbours that one name stands for: how many */
    const char *cpus; /* of an EVENT_MACHINE event, as sysfs lists them: "0,28-31" */
    const char *probed; /* the path or function that a probe's config1 points to */
    double scale;
    char name[EVENT_NAME_MAX]; /* as shown; the parts of one event on several PMUs share it */
    char pmu[EVENT_WORD_MAX];  /* set on such parts */
    char unit[EVENT_WORD_MAX];
};

enum { EVENT_CORES_MAX = 4, EVENT_POOL_SIZE = 8192 };

/* The PMUs that count a thread's hardware events: one for each kind of core. */
struct core_pmus {
    bool known; /* sysfs could be read */
    size_t count;
    struct core_pmu {
        uint32_t type; /* read only where there are several */
        char name[EVENT_WORD_MAX];
    } pmu[EVENT_CORES_MAX];
};

struct event_list {
    size_t count;
    size_t pool_used;
    struct core_pmus cores; /* looked up when the first hardware event is named */
    struct event events[FORMAT_MAX_COUNTED];
    char pool[EVENT_POOL_SIZE]; /* the strings that events point to */
};

/* Each fills a list from its setting and returns the number of mistakes reported. After a mistake
 * the list holds the default. With default settings, neither allocates or loads anything. */
int event_list_counted(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems);
int event_list_sampled(struct event_list *list, const struct settings *settings,
                       const struct problem_sink *problems);

/* Unloads libpfm4, if a name needed it: the host may bring a build of its own under that name. */
void event_names_release(void);

/* Fills a list from any text, with no default; place begins the message about a mistake. */
bool event_list_parse(struct event_list *list, const struct settings *settings, const char *text,
                      const char *place, const struct problem_sink *problems);

#endif
