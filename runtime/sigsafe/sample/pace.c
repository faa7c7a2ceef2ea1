#include "runtime/sigsafe/sample/pace.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/usage.h"

constexpr uint64_t LEAST_EVIDENCE = 8 * NS_PER_MS; /* of CPU time */

/* A switch costs up to 15 µs, which is an eighth of this. Going back takes twice as long a run. */
constexpr uint64_t SHORTEST_RUN = 120 * NS_PER_US;

enum { LEAST_SWITCHES = 16 };

static uint64_t switches_of(const struct format_usage *usage)
{
    return usage->value[USAGE_VOLUNTARY_SWITCHES] + usage->value[USAGE_FORCED_SWITCHES];
}

bool pace_begins_hectic(const struct pace *pace)
{
    struct format_usage usage = {};
    return !pace->cpu && usage_of_this_thread(&usage) == USAGE_READ_ALL &&
           switches_of(&usage) >= LEAST_SWITCHES &&
           usage.value[USAGE_CPU_NS] / switches_of(&usage) < SHORTEST_RUN;
}

bool pace_judge(struct pace *pace, const struct format_usage *usage)
{
    uint64_t cpu = usage->value[USAGE_CPU_NS];
    uint64_t switches = switches_of(usage);
    bool restarted = cpu < pace->cpu || switches < pace->switches; /* in a new window */
    if (!restarted && cpu - pace->cpu < LEAST_EVIDENCE)
        return false;
    uint64_t ticked = clock_ticked();
    if (!restarted) {
        uint64_t run = (cpu - pace->cpu) / MAX(switches - pace->switches, 1);
        pace->is_hectic = run < (pace->is_hectic ? 2 * SHORTEST_RUN : SHORTEST_RUN);
        pace->meets_ticks = 2 * minus_or_zero(ticked, pace->ticked) > cpu - pace->cpu;
        pace->unseen = pace->was_seen ? 0 : pace->unseen + cpu - pace->cpu;
    }
    pace->was_seen = false;
    pace->cpu = cpu;
    pace->ticked = ticked;
    pace->switches = switches;
    return !restarted;
}
