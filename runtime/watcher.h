/* The helper thread of interval counting. It is started only when the user asks for intervals. */
#ifndef PMUSHIM_RUNTIME_WATCHER_H
#define PMUSHIM_RUNTIME_WATCHER_H

#include <stdint.h>

/* Updates all totals at each multiple of interval_ns, if that is not 0. Signals must be blocked. */
void watcher_start(uint64_t interval_ns);

#endif
