#include "config/table.h"

#include <stdio.h>

#define FIELD(name)                                                                                \
    .offset = offsetof(struct settings, name), .size = sizeof(((struct settings *)0)->name)

#define YEAR (365 * 86400000000000)

static_assert(+SETTING_IDS <= +SETTINGS_SLOTS, "settings.origin is too small");

/* clang-format off */
const struct setting setting_table[SETTING_IDS] = {
    [SETTING_CONFIG] = {"config", "PMUSHIM_CONFIG", "FILE", nullptr,
        "INI file to read settings from", TYPE_PATH, FIELD(config)},
    [SETTING_OUTPUT] = {"output", "PMUSHIM_OUTPUT", "DIR", "pmushim.data",
        "output folder, made if missing", TYPE_PATH, .record_letter = 'o', FIELD(output)},
    [SETTING_RUN] = {"run", "PMUSHIM_RUN", "NAME", nullptr,
        "a name that joins separate launches into one run", TYPE_NAME, FIELD(run)},
    [SETTING_LABELS] = {"labels", "PMUSHIM_LABELS", "KEY=VALUE,...", nullptr,
        "labels of your own, to tell processes apart in reports", TYPE_LIST, FIELD(labels)},
    [SETTING_EVENTS] = {"events", "PMUSHIM_EVENTS", "EVENTS", nullptr,
        "events to count, in perf's syntax, in place of the usual set",
        TYPE_LIST, .stat_letter = 'e', FIELD(events)},
    [SETTING_METRICS] = {"metrics", "PMUSHIM_METRICS", "NAMES", nullptr,
        "metrics whose events are counted too", TYPE_LIST, 'M', 'M', FIELD(metrics)},
    [SETTING_FORMULAS] = {"formulas", "PMUSHIM_FORMULAS", "NAME=EXPRESSION;...", nullptr,
        "metrics of your own", TYPE_DEFINITIONS, FIELD(formulas)},
    [SETTING_INTERVAL] = {"interval", "PMUSHIM_INTERVAL", "TIME", nullptr,
        "read every thread's counters this often; a bare number is milliseconds",
        TYPE_DURATION, .stat_letter = 'I', FIELD(interval_ns), 1000000, 86400000000000},
    [SETTING_SAMPLE] = {"sample", "PMUSHIM_SAMPLE", "EVENTS", "cpu",
        "events to sample: cpu, wall, any perf event, a list, or none",
        TYPE_LIST, .record_letter = 'e', FIELD(sample)},
    [SETTING_FREQ] = {"freq", "PMUSHIM_FREQ", "RATE", "997",
        "samples a second", TYPE_RATE, .record_letter = 'F', FIELD(frequency), 1, 100000},
    [SETTING_PERIOD] = {"period", "PMUSHIM_PERIOD", "COUNT", nullptr,
        "events a sample, or for a clock a time, in place of freq",
        TYPE_PERIOD, .record_letter = 'c', FIELD(period), 1, 1ULL << 53},
    [SETTING_CALL_GRAPH] = {"call-graph", "PMUSHIM_CALL_GRAPH", "dwarf|fp|lbr|none", "dwarf",
        "how stacks are found", TYPE_CHOICE, FIELD(call_graph)},
    [SETTING_MAX_STACK] = {"max-stack", "PMUSHIM_MAX_STACK", "FRAMES", "4096",
        "the most frames kept of a stack", TYPE_COUNT, FIELD(max_stack), 1, SETTINGS_MAX_STACK},
    [SETTING_SOURCE] = {"source", "PMUSHIM_SOURCE", "auto|perf|timer", "auto",
        "what interrupts a thread for a cpu sample", TYPE_CHOICE, FIELD(source)},
    [SETTING_JIT] = {"jit", "PMUSHIM_JIT", "enable|read|off", "read",
        "names of generated code; enable, which record sets, has a JVM describe all inlining",
        TYPE_CHOICE, FIELD(jit)},
    [SETTING_ALL_USER] = {"all-user", "PMUSHIM_ALL_USER", nullptr, "no",
        "events without u, k or h count user mode only", TYPE_SWITCH, FIELD(all_user)},
    [SETTING_ALL_KERNEL] = {"all-kernel", "PMUSHIM_ALL_KERNEL", nullptr, "no",
        "events without u, k or h count kernel mode only", TYPE_SWITCH, FIELD(all_kernel)},
    [SETTING_SCHED] = {"sched", "PMUSHIM_SCHED", nullptr, "no",
        "record every context switch, for `pmushim sched`", TYPE_SWITCH, FIELD(sched)},
    [SETTING_DELAY] = {"delay", "PMUSHIM_DELAY", "TIME", nullptr,
        "begin to measure this long after the launch; a bare number is milliseconds",
        TYPE_DURATION, 'D', 'D', FIELD(delay_ns), 1000000, YEAR},
    [SETTING_DURATION] = {"duration", "PMUSHIM_DURATION", "TIME", nullptr,
        "pause after measuring for this long",
        TYPE_TIME, FIELD(duration_ns), 1000000, YEAR},
    [SETTING_PAUSED] = {"paused", "PMUSHIM_PAUSED", nullptr, "no",
        "begin paused, until `pmushim ctl resume` or the program resumes",
        TYPE_SWITCH, FIELD(paused)},
    [SETTING_PROGRAMS] = {"programs", "PMUSHIM_PROGRAMS", "GLOBS", nullptr,
        "measure only the programs whose names match; !GLOB leaves some out",
        TYPE_LIST, FIELD(programs)},
    [SETTING_ROTATE] = {"rotate", "PMUSHIM_ROTATE", "TIME", nullptr,
        "start new files this often, so that old ones can be removed",
        TYPE_TIME, FIELD(rotate_ns), 1000000000, YEAR},
    [SETTING_KEEP] = {"keep", "PMUSHIM_KEEP", "TIME", "1d",
        "with rotate, remove the files that are older than this",
        TYPE_TIME, FIELD(keep_ns), 1000000000, 10 * YEAR},
    [SETTING_MAX_SIZE] = {"max-size", "PMUSHIM_MAX_SIZE", "SIZE", "1G",
        "the most that one run may store on one host",
        TYPE_SIZE, FIELD(max_size), 4096, 1ULL << 50},
    [SETTING_QUIET] = {"quiet", "PMUSHIM_QUIET", nullptr, "no",
        "print no closing line", TYPE_SWITCH, .record_letter = 'q', FIELD(quiet)},
    [SETTING_SYSFS] = {"sysfs", "PMUSHIM_SYSFS", "DIR", "/sys",
        "root of the sysfs tree that describes the PMUs", TYPE_PATH, FIELD(sysfs)},
    [SETTING_EVENT_FILES] = {"event-files", "PMUSHIM_EVENT_FILES", "DIR", nullptr,
        "a copy of intel/perfmon or of Linux's pmu-events, read by the tool",
        TYPE_PATH, FIELD(event_files)},
    [SETTING_CPUID] = {"cpuid", "PMUSHIM_CPUID", "ID", nullptr,
        "the CPU to look up in event-files, in place of this machine's", TYPE_NAME, FIELD(cpuid)},
    [SETTING_ALIASES] = {"aliases", "PMUSHIM_ALIASES", "NAME=PMU/TERMS/;...", nullptr,
        "event names of your own", TYPE_DEFINITIONS, FIELD(aliases)},
};
/* clang-format on */

enum setting_id setting_find(struct span name)
{
    enum setting_id id = 0;

    span_take(&name, SETTING_PREFIX);
    while (id < SETTING_IDS && !span_is(name, setting_table[id].key))
        id++;
    return id;
}

enum setting_id setting_rival(enum setting_id id)
{
    static const enum setting_id pairs[][2] = {{SETTING_FREQ, SETTING_PERIOD},
                                               {SETTING_ALL_USER, SETTING_ALL_KERNEL},
                                               {SETTING_DELAY, SETTING_PAUSED}};

    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++)
        if (pairs[i][0] == id || pairs[i][1] == id)
            return pairs[i][pairs[i][0] == id];
    return SETTING_IDS;
}

void setting_place(const struct settings *settings, enum setting_id id, int origin,
                   char place[SETTING_PLACE_MAX])
{
    const struct setting *setting = &setting_table[id];

    if (origin > 0)
        (void)snprintf(place, SETTING_PLACE_MAX, "%.200s:%d: %s", settings->config, origin,
                       setting->key);
    else if (origin == ORIGIN_FLAG)
        (void)snprintf(place, SETTING_PLACE_MAX, "--%s", setting->key);
    else
        (void)snprintf(place, SETTING_PLACE_MAX, "%s", setting->variable);
}
