/* Notices that one of many sleeping threads has run, without asking about each: the process's CPU
 * clock is then ahead of what the looks have seen. Only the helper thread calls these. */
#ifndef PMUSHIM_WALL_DORMANT_H
#define PMUSHIM_WALL_DORMANT_H

#include "runtime/sigsafe/common.h"

void dormant_begin(void);

/* For the CPU time that a look finds a thread to have used since the last. */
void dormant_explain(uint64_t cpu);

/* Call after each round that passed over some of so many threads. Returns true if the caller is now
 * to look at each whose clock has moved, and then to say so. Both are rationed by the number of
 * threads. */
bool dormant_check(size_t threads);
void dormant_swept(void);

/* The time between checks. */
uint64_t dormant_spacing(size_t threads);

/* Until this time, on CLOCK_MONOTONIC, no thread ran unnoticed. */
uint64_t dormant_quiet_until(void);

#endif
