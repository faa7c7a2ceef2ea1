/* What the user asked for, after defaults, the INI file, the environment and flags. */
#ifndef PMUSHIM_SETTINGS_H
#define PMUSHIM_SETTINGS_H

#include <limits.h>
#include <stdint.h>

enum {
    SETTINGS_LIST_MAX = 8192, /* bytes in a list of events or metrics */
    SETTINGS_RUN_MAX = 128,
    SETTINGS_MAX_STACK = 4096,
    SETTINGS_SLOTS = 64, /* the most settings that there can be */
};

enum { ORIGIN_DEFAULT = 0, ORIGIN_VARIABLE = -1, ORIGIN_FLAG = -2 };

/* Set by the shim for its descendants, and by nobody else. A process without it begins a launch. */
#define SETTINGS_STATE_VARIABLE "PMUSHIM_STATE"

enum call_graph { CALL_GRAPH_DWARF, CALL_GRAPH_FP, CALL_GRAPH_LBR, CALL_GRAPH_NONE };
enum source_choice { SOURCE_CHOICE_AUTO, SOURCE_CHOICE_PERF, SOURCE_CHOICE_TIMER };
enum jit_choice { JIT_ENABLE, JIT_READ, JIT_OFF };

struct settings {
    uint64_t frequency;         /* samples a second; holds unless period is set */
    uint64_t period;            /* events a sample, or 0 */
    bool rate_given;            /* the user set frequency or period */
    bool quiet;                 /* no line at exit */
    int call_graph;             /* enum call_graph */
    int source;                 /* enum source_choice */
    int jit;                    /* enum jit_choice */
    uint64_t max_stack;         /* frames, up to SETTINGS_MAX_STACK */
    uint64_t max_size;          /* bytes that one run may store on one host */
    uint64_t interval_ns;       /* read every thread's counters this often, or 0 */
    uint64_t delay_ns;          /* from the launch until measuring begins */
    uint64_t duration_ns;       /* how long it goes on each time that it begins, or 0 */
    uint64_t rotate_ns;         /* the length of a window, or 0 */
    uint64_t keep_ns;           /* how long a window is kept */
    bool sched;                 /* record every context switch */
    bool paused;                /* at the launch */
    bool period_is_time;        /* the period had a unit of time, and is in nanoseconds */
    bool all_user, all_kernel;  /* the modes of events that name none */
    int origin[SETTINGS_SLOTS]; /* by enum setting_id: a line of the INI file, or an ORIGIN_* */
    char cpuid[SETTINGS_RUN_MAX];
    char run[SETTINGS_RUN_MAX]; /* empty, or valid as the name of a folder */
    char labels[PATH_MAX];      /* see config/labels.h */
    char config[PATH_MAX];
    char output[PATH_MAX];
    char sysfs[PATH_MAX];
    char events[SETTINGS_LIST_MAX]; /* empty for the default set */
    char sample[SETTINGS_LIST_MAX];
    char metrics[SETTINGS_LIST_MAX];  /* names of the metrics whose events are counted too */
    char formulas[SETTINGS_LIST_MAX]; /* the user's metrics: NAME=EXPRESSION;... */
    char aliases[SETTINGS_LIST_MAX];  /* further event names: NAME=PMU/TERMS/;... */
    char programs[PATH_MAX];          /* patterns, each perhaps after "!"; empty for all */
    char event_files[PATH_MAX];
};

#endif
