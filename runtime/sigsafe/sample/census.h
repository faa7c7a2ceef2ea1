/* What is done to all live threads at once, and the counts that belong to no one thread.
 * Signals must be blocked for every call. */
#ifndef PMUSHIM_SAMPLE_CENSUS_H
#define PMUSHIM_SAMPLE_CENSUS_H

#include "runtime/sigsafe/sample/thread.h"

/* For each new profile, before any thread joins. */
void census_begin(void);

/* Opens the machine-wide counters, which one process of a run holds. */
void census_count_machine(void);

/* Between these, other threads may look at the calling one. The first stores its record, with the
 * cells in its spare, and returns with its lock held. The second stores its final totals. */
void census_join(struct thread *thread, int tid);
void census_leave(struct thread *thread);

/* Brings every live thread's totals up to date. */
void census_update(bool final);

/* After a final update at exit: gives each other thread's last moments to its last stack. */
void census_end_others(void);

/* Holds every thread still while the profile is replaced, and gives each a record in the new one.
 * The old one is over at end. */
void census_move(uint64_t end, void (*replace_profile)(void));

/* Stops sampling this thread, or every thread. */
void census_stop_sampling(bool all, enum cause cause);

#endif
