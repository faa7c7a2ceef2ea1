#include "runtime/sigsafe/sample/pace.h"

#define LEAST_EVIDENCE (8 * NS_PER_MS) /* of CPU time */

/* A thread that runs for less than this at a time is at the next level. At the full rate a switch
 * costs some 15 µs, so these keep the cost near a tenth. Going back takes twice as much. */
static const struct {
    unsigned stretch;
    uint64_t shortest_run;
} levels[] = {{1, 120 * NS_PER_US}, {4, 30 * NS_PER_US}, {16, 0}};

unsigned pace_judge(struct pace *pace, const struct format_usage *usage)
{
    uint64_t cpu = usage->value[USAGE_CPU_NS];
    uint64_t switches =
        usage->value[USAGE_VOLUNTARY_SWITCHES] + usage->value[USAGE_FORCED_SWITCHES];
    bool restarted = cpu < pace->cpu || switches < pace->switches; /* in a new window */
    if (!restarted && cpu - pace->cpu < LEAST_EVIDENCE)
        return levels[pace->level].stretch;
    if (!restarted) {
        uint64_t run = (cpu - pace->cpu) / MAX(switches - pace->switches, 1);
        while (run < levels[pace->level].shortest_run)
            pace->level++;
        while (pace->level && run > 2 * levels[pace->level - 1].shortest_run)
            pace->level--;
    }
    pace->cpu = cpu;
    pace->switches = switches;
    return levels[pace->level].stretch;
}
