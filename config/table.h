/* Declares each setting once. The parsers, --help and the reference page all come from here. */
#ifndef PMUSHIM_CONFIG_TABLE_H
#define PMUSHIM_CONFIG_TABLE_H

#include "config/span.h"
#include "include/settings.h"

#define SETTING_PREFIX "PMUSHIM_"

enum setting_id {
    SETTING_CONFIG,
    SETTING_OUTPUT,
    SETTING_RUN,
    SETTING_LABELS,
    SETTING_EVENTS,
    SETTING_METRICS,
    SETTING_FORMULAS,
    SETTING_INTERVAL,
    SETTING_SAMPLE,
    SETTING_FREQ,
    SETTING_PERIOD,
    SETTING_CALL_GRAPH,
    SETTING_MAX_STACK,
    SETTING_SOURCE,
    SETTING_JIT,
    SETTING_ALL_USER,
    SETTING_ALL_KERNEL,
    SETTING_SCHED,
    SETTING_DELAY,
    SETTING_DURATION,
    SETTING_PAUSED,
    SETTING_PROGRAMS,
    SETTING_ROTATE,
    SETTING_KEEP,
    SETTING_MAX_SIZE,
    SETTING_QUIET,
    SETTING_SYSFS,
    SETTING_EVENT_FILES,
    SETTING_CPUID,
    SETTING_ALIASES,
    SETTING_IDS
};

enum setting_type {
    TYPE_SWITCH, /* bool */
    TYPE_CHOICE, /* int: the index of one of the argument's "a|b|c" */
    TYPE_PATH,   /* these four are arrays of char */
    TYPE_NAME,
    TYPE_LIST,        /* separated by commas */
    TYPE_DEFINITIONS, /* NAME=TEXT, separated by semicolons */
    TYPE_COUNT,       /* the rest are uint64_t */
    TYPE_RATE,
    TYPE_PERIOD,
    TYPE_SIZE,
    TYPE_DURATION, /* a bare number is milliseconds, as in perf */
    TYPE_TIME,     /* needs a unit */
};

struct setting {
    const char *key;      /* in the INI file; the flag is --KEY */
    const char *variable; /* in the environment */
    const char *argument; /* what --help calls the value; nullptr for a switch */
    const char *initial;  /* the default, as a user would write it; nullptr for none */
    const char *help;
    enum setting_type type;
    char record_letter, stat_letter; /* the short flag of each command, as in perf */
    size_t offset, size;             /* of its field in struct settings */
    uint64_t least, most;            /* for numbers */
};

extern const struct setting setting_table[SETTING_IDS];

/* Finds a setting by its key or its variable, in any letter case. Returns SETTING_IDS for none. */
enum setting_id setting_find(struct span name);

/* Returns the setting that cannot hold together with this one, or SETTING_IDS. */
enum setting_id setting_rival(enum setting_id id);

enum { SETTING_PLACE_MAX = 256 };

/* Writes where a value came from, to begin a message: a variable, a flag, or a file and line. */
void setting_place(const struct settings *settings, enum setting_id id, int origin,
                   char place[SETTING_PLACE_MAX]);

#endif
