/* Clocks, in nanoseconds, read past any hook of the host's. */
#ifndef PMUSHIM_KERNEL_CLOCK_H
#define PMUSHIM_KERNEL_CLOCK_H

#include <time.h>

#include "runtime/sigsafe/common.h"

typedef int clock_reader(clockid_t clock, struct timespec *time);

/* Gives the vDSO's clock_gettime. Without one, each reading is a system call. */
void clock_use(clock_reader *vdso);

/* From now on, read only what the kernel has stored at its last tick: the precise clock needs an
 * instruction, or at worst a system call, that the host is about to forbid. */
void clock_coarsen(void);

uint64_t clock_monotonic(void);
uint64_t clock_realtime(void);

/* Reads a CPU-time clock. Returns false, and leaves time alone, if that cannot be done. */
bool clock_cpu(clockid_t clock, uint64_t *time);

/* The CPU-time clock of another thread of this process. */
clockid_t clock_of_thread(int tid);

/* A tick for each that has found this thread running, or 0 if that cannot be read. */
uint64_t clock_ticked(void);

/* The time between the kernel's ticks, at which alone CPU timers fire. */
uint64_t clock_tick(void);

struct timespec clock_timespec(uint64_t time);

#endif
