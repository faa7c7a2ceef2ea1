/* Moves the process to a new profile in each window of time. Windows begin at multiples of their
 * length on CLOCK_REALTIME, so those of all processes agree. */
#ifndef PMUSHIM_SAMPLE_ROTATION_H
#define PMUSHIM_SAMPLE_ROTATION_H

#include "runtime/sigsafe/common.h"

/* When the next window begins; UINT64_MAX without rotation. */
extern _Atomic uint64_t rotation_due;

/* For an image whose first profile was made at now. A length of 0 means no rotation. */
void rotation_plan(uint64_t length, uint64_t now);

/* One thread at a time may call this, with signals blocked, and with no thread's lock. */
void rotation_turn_if_due(void);

#endif
