/* The work of the wall clock's helper thread: rounds of looks at the host's threads. */
#ifndef PMUSHIM_WALL_ROUNDS_H
#define PMUSHIM_WALL_ROUNDS_H

#include "runtime/sigsafe/common.h"

/* These bracket the life of a helper. */
void rounds_begin(void);
void rounds_end(void);

/* When the next round is due, on CLOCK_MONOTONIC. */
uint64_t rounds_due(void);

/* Returns false if no thread that it knows of is still alive. */
bool rounds_make_one(void);

/* Tells how much CPU time the helper has used in all, so that it can hold itself to a share. */
void rounds_note_cost(uint64_t cpu);

/* Keeps open what the looks need, before the host changes its user or its root. */
void rounds_before_confinement(void);

#endif
