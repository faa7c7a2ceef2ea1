/* A new descriptor takes the lowest free number, which another thread of the host may be counting
 * on. So what opens one for a moment is run apart: on a brief thread with a table of its own. */
#ifndef PMUSHIM_KERNEL_APART_H
#define PMUSHIM_KERNEL_APART_H

#include <sched.h>

#include "include/format.h"
#include "runtime/sigsafe/common.h"

/* The table is shared until it is left, which costs less than a copy of it all. */
#define APART_CLONE_FLAGS                                                                          \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |            \
     CLONE_UNTRACED | CLONE_CHILD_CLEARTID)

/* The host's threads that are measured, or about to be. With only one, nothing need be run apart.
 */
extern atomic_int apart_host_threads;

/* Whether the caller has a descriptor table of its own. */
extern THREAD_LOCAL bool apart_is_private;

/* Set on a thread of ours that shares the table, beside which even one thread of the host's counts.
 */
extern THREAD_LOCAL bool apart_is_helper;

/* How often this thread has slept in apart_run. Whoever reads it may clear it. */
extern THREAD_LOCAL uint64_t apart_waits;

/* Calls function(argument) and waits for it. It has the caller's stack and thread-local storage,
 * but perhaps another tid, and must close what it opens. Signals must be blocked. */
void apart_run(void (*function)(void *), void *argument);

/* Gives a thread of ours a table of its own for good, with copies of only the descriptors below
 * first. Returns false if the kernel will not. */
bool apart_leave_table_from(unsigned first);

/* For after the host has closed a descriptor. Leaving the table copies its first few for a moment,
 * and meanwhile their files keep their locks and their peers see no end. */
void apart_await_copies(void);

void apart_after_fork(void);

/* Adds what the brief threads have used since the last call. */
void apart_take_usage(struct format_usage *sum);

#endif
