/* Stores the scheduler's figures for each thread. Unless they were asked for, they are read only
 * for a thread that lives long enough not to feel it. The caller holds the thread's lock. */
#ifndef PMUSHIM_SCHED_SCHED_H
#define PMUSHIM_SCHED_SCHED_H

#include "runtime/sigsafe/sample/thread.h"

/* For each image and each child of a fork, before any thread begins. */
void sched_begin_process(void);

/* For the calling thread, once it has a record. */
void sched_begin(struct thread *thread);

/* For the calling thread, once it has left the census; this needs no lock. */
void sched_end(struct thread *thread);

/* From the handler: reads whatever is due at this time of the profile. */
void sched_follow(struct thread *thread, uint64_t time);

/* For each update of all totals. Another thread is read first, under the census's lock alone. */
void sched_read_other(struct thread *thread, bool final);
void sched_update(struct thread *thread, bool final);

/* The thread's record in the present file, or nullptr if there is no room for one. */
struct format_sched *sched_record(struct thread *thread);

#endif
