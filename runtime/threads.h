/* The life of each measured thread. "mask" is a thread's real signal mask, saved while all signals
 * are blocked; a function that takes one returns the mask to restore in its place. */
#ifndef PMUSHIM_RUNTIME_THREADS_H
#define PMUSHIM_RUNTIME_THREADS_H

#include <pthread.h>

#include "runtime/sigsafe/sample/thread.h"

/* The calling thread comes in two steps, around the making of the profile: its counters decide what
 * the profile's records look like. The first returns nullptr if there is no memory. */
struct thread *threads_prepare_first(const struct event_list *counted);
signal_set threads_begin_first(struct thread *thread, const struct format_usage *before,
                               signal_set mask);

/* The same two steps in the child of a fork. */
void threads_after_fork(void);
signal_set threads_begin_forked(signal_set mask);

/* For a thread about to be created: returns what to pass to threads_begin on that thread, or to
 * threads_abandon if there is none. Returns nullptr if it cannot be measured. */
struct thread *threads_prepare(const pthread_attr_t *attributes, void *function, void *argument);
struct thread_call threads_begin(struct thread *thread);
void threads_abandon(struct thread *thread);

/* Begins to measure the calling thread, which libc started to run function, if that is not done. */
void threads_adopt(void *function);

/* For a thread that exits behind libc's back; any other ends by itself. */
void threads_end_by_hand(void);

/* Starts sampling this thread again. */
void threads_resume_sampling(void);

#endif
