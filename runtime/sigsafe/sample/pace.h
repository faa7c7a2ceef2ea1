/* Lengthens the period of a thread that switches very often. The kernel stops and starts the timer
 * behind perf's clock at each switch, and if that timer is the next one due, a VM traps to its
 * hypervisor. A period longer than the tick seldom is. */
#ifndef PMUSHIM_SAMPLE_PACE_H
#define PMUSHIM_SAMPLE_PACE_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

/* All zeroes is the full rate. */
struct pace {
    uint64_t cpu, switches; /* at the last judgement */
    unsigned level;
};

/* Takes the thread's totals. Returns by how much its period should now be multiplied. */
unsigned pace_judge(struct pace *pace, const struct format_usage *usage);

#endif
