/* Starts and stops what interrupts a thread: its CPU timer and its perf rings.
 * Only the thread itself may call these, with signals blocked. */
#ifndef PMUSHIM_SAMPLE_SAMPLER_H
#define PMUSHIM_SAMPLE_SAMPLER_H

#include "runtime/sigsafe/sample/thread.h"

/* Starts the best sources that are safe here, and records the choice. "cpu" begins on the timer,
 * which costs a short thread little; with at_once it goes straight to a ring. */
void sampler_start(struct thread *thread, bool at_once);

/* Moves "cpu" from the timer to a ring, or records why not. A hectic thread stays. */
void sampler_move_to_ring(struct thread *thread);

/* Moves it back to the timer, while it is not worth a ring. Returns false if there is no timer. */
bool sampler_move_to_timer(struct thread *thread);

/* Keeps a thread on the timer for as long as it is hectic; see pace.h. Call just after draining its
 * ring, with fresh totals. */
void sampler_keep_pace(struct thread *thread);

/* Leaves only a timer, on the spare signal. */
void sampler_fall_back(struct thread *thread);

void sampler_stop(struct thread *thread);

/* Starts a stopped sampler again, on whichever signal gets past the thread's real mask. */
void sampler_resume(struct thread *thread, signal_set mask);

/* Stops the signals of any thread, and leaves its rings' addresses readable. */
void sampler_silence(struct thread *thread);

/* Starts a timer of the whole process's CPU time, on the spare signal. */
void sampler_start_process_timer(void);

/* The time between the timer's signals. */
uint64_t sampler_timer_period(void);

/* In the child of a fork, which inherits neither timers nor rings. */
void sampler_after_fork(struct thread *thread);

#endif
