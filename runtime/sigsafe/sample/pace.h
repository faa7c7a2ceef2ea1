/* Tells when a thread switches too often for perf's clock. The kernel stops and starts the timer
 * behind that clock at each switch, and a VM traps to its hypervisor for both. That slows the
 * thread, and the samples then show the switches rather than the work. The CPU timer rides on the
 * kernel's tick, and costs nothing at a switch. */
#ifndef PMUSHIM_SAMPLE_PACE_H
#define PMUSHIM_SAMPLE_PACE_H

#include "include/format.h"
#include "runtime/sigsafe/common.h"

/* All zeroes for a new thread. */
struct pace {
    uint64_t cpu, ticked, switches; /* at the last judgement */
    uint64_t unseen;                /* CPU time since a judgement that followed a timer's sample */
    bool was_seen;                  /* by the timer, since the last judgement */
    bool is_hectic;
    /* A thread that wakes in step with the tick may never meet it, and so never be sampled. */
    bool meets_ticks;
};

/* Whether the calling thread has been hectic so far, if it is too young for a judgement. */
bool pace_begins_hectic(const struct pace *pace);

/* Takes the calling thread's totals. Returns false if it is too soon for a new judgement. */
bool pace_judge(struct pace *pace, const struct format_usage *usage);

#endif
