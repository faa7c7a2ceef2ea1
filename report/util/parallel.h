/* Spreads independent jobs over the cores. */
#ifndef PMUSHIM_REPORT_UTIL_PARALLEL_H
#define PMUSHIM_REPORT_UTIL_PARALLEL_H

#include <stddef.h>

/* Calls job once for each index below count, starting them in order, and waits for all. */
void parallel_run(size_t count, void (*job)(void *context, size_t index), void *context);

#endif
