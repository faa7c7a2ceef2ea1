/* Each context switch of a thread, from a perf event that samples nothing and sends no signal. The
 * caller holds the thread's lock. */
#ifndef PMUSHIM_SCHED_SWITCHES_H
#define PMUSHIM_SCHED_SWITCHES_H

#include "runtime/sigsafe/sample/thread.h"

/* Only the thread itself may call these. */
void switches_open(struct thread *thread);
void switches_close(struct thread *thread);

/* Moves what the ring holds, if there is one, to the thread's stream. */
void switches_drain(struct thread *thread);

#endif
