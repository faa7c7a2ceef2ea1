/* What every thread of this process is to measure, and how. Settled at start-up. */
#ifndef PMUSHIM_SAMPLE_PLAN_H
#define PMUSHIM_SAMPLE_PLAN_H

#include "config/events/counter_set.h"
#include "runtime/sigsafe/common.h"

enum { PLAN_NO_CPU = -1 };

struct sampled_event {
    struct perf_event_attr attr; /* ready to open */
    struct format_event described;
};

struct plan {
    struct counter_plan counters;
    const struct event_list *sampled_list;
    size_t sampled_count;
    int cpu; /* the index of the sampled event "cpu"; else of "wall"; else PLAN_NO_CPU */

    bool has_other_rings; /* an event is sampled that is neither */
    bool has_wall, wall_rate_given;
    unsigned wall;        /* its index */
    uint64_t wall_period; /* between looks at the threads */
    bool records_switches;
    const char *sysfs;

    enum cause no_signals;          /* why nothing at all can be sampled */
    enum source delivery;           /* SOURCE_PERF_TRAP or SOURCE_PERF_SIGNAL */
    enum cause no_trap;             /* why it is the latter */
    bool user_only_will_do;         /* for "cpu": the user wants more than the timer can give */
    _Atomic enum cause no_cpu_ring; /* why "cpu" stays on the timer; learnt by the first to try */
    bool paces_cpu;                 /* see pace.h */
    uint64_t tick;
    uint64_t timer_budget;

    int call_graph; /* enum call_graph */
    size_t max_stack;
    bool has_intervals;

    atomic_bool paused; /* nothing is to be counted or sampled */
    atomic_bool ended;  /* the final totals are stored */
    struct sampled_event sampled[FORMAT_MAX_SAMPLED];
};

extern struct plan plan;

#endif
