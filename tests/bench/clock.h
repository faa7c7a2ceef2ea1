/* The clocks that the benchmarks read, and the one that is their floor. */
#ifndef BENCH_CLOCK_H
#define BENCH_CLOCK_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "tests/hosts/host.h"

enum { RATE = 997 };

static inline uint64_t nanoseconds_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

static inline uint64_t now(void)
{
    return nanoseconds_on(CLOCK_MONOTONIC);
}

/* Interrupts this thread at the sampling rate, and records nothing. It may raise SIGTRAP. */
static inline void open_bare_clock(bool raises)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .sample_period = 1000000000 / RATE,
                                   .exclude_kernel = 1,
                                   .remove_on_exec = raises,
                                   .sigtrap = raises};
    CHECK(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0) >= 0);
}

#endif
