/* When this process is measured: the delay, the duration, and each order to pause or resume.
 * No thread keeps the time. Whichever next takes a sample does what has come due. */
#ifndef PMUSHIM_SAMPLE_SCOPE_H
#define PMUSHIM_SAMPLE_SCOPE_H

#include "include/settings.h"

/* Settles the state in which the image starts, before anything is counted. launch is when the
 * run's first process began, on CLOCK_REALTIME, or 0 if this is that moment. */
void scope_plan(const struct settings *settings, uint64_t launch);
uint64_t scope_launch(void);

/* For an image's first profile, once it has joined the run's ledger; also in a forked child. */
void scope_begin(void);

/* Makes any pause, resume or rotation that is due. Call with signals blocked, and with no lock. */
void scope_check(void);

/* Sets plan.ended, once no change is under way. */
void scope_end(void);

/* Pauses or resumes the whole process, at once. Call with no lock. */
void scope_set_paused(bool paused);

#endif
