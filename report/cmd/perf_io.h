/* perf_event_open from the tool itself. */
#ifndef PMUSHIM_REPORT_CMD_PERF_IO_H
#define PMUSHIM_REPORT_CMD_PERF_IO_H

#include "config/events/counter_set.h"

/* Handles are descriptors. The counters of a thread take in the threads and processes that it
 * starts later. As in the shim, -EPERM means a seccomp filter, even one that would kill us. */
extern const struct counter_io perf_io;

enum filtering { FILTER_ALLOWS, FILTER_FAILS, FILTER_KILLS };

/* What a seccomp filter does with the call. Finds out in a child, once. */
enum filtering perf_filtering(void);

#endif
