/* The helper thread, which exists only when the user asks for intervals. It never keeps the process
 * alive, and steps aside for the calls that a second thread would upset. */
#ifndef PMUSHIM_RUNTIME_WATCHER_H
#define PMUSHIM_RUNTIME_WATCHER_H

#include <stdbool.h>
#include <stdint.h>

/* All totals are to be updated at each multiple of interval after origin, on CLOCK_MONOTONIC. */
void watcher_plan(uint64_t interval, uint64_t origin);

/* The origin, for the run's other processes; 0 without intervals. */
uint64_t watcher_origin(void);

/* Starts the thread, if there is work for it and it is not running. This calls into libc. */
void watcher_start(void);

/* Returns once the kernel no longer counts the thread, and says whether there was one. */
bool watcher_stop(void);

/* Tells the thread to end, without waiting. */
void watcher_dismiss(void);

void watcher_after_fork(void);

/* Whether this thread is creating the helper, which is not to be measured. */
bool watcher_is_being_created(void);

#endif
