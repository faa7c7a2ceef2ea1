/* The helper threads, which exist only for intervals and for the wall clock. They never keep the
 * process alive, and step aside for the calls that a second thread would upset. */
#ifndef PMUSHIM_RUNTIME_WATCHER_H
#define PMUSHIM_RUNTIME_WATCHER_H

#include <stdint.h>

/* All totals are to be updated at each multiple of interval after origin, on CLOCK_MONOTONIC. */
void watcher_plan(uint64_t interval, uint64_t origin);

/* The origin, for the run's other processes; 0 without intervals. */
uint64_t watcher_origin(void);

/* Starts those that have work and are not running. This calls into libc. */
void watcher_start(void);

/* Returns once the kernel no longer counts them, and says whether there were any. */
bool watcher_stop(void);

/* For the host's last thread, as it ends. */
void watcher_dismiss(void);

void watcher_after_fork(void);

/* Whether this thread is creating a helper, which is not to be measured. */
bool watcher_is_being_created(void);

#endif
