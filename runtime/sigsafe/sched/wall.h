/* Each thread's account of its elapsed time. The kernel's clocks say how much of it went to each
 * state; the thread's own samples, and the looks of runtime/wall/, say on which stacks. The caller
 * holds the thread's lock. */
#ifndef PMUSHIM_SCHED_WALL_H
#define PMUSHIM_SCHED_WALL_H

#include "runtime/sigsafe/sample/thread.h"
#include "runtime/sigsafe/store/stack_tree.h"

/* The threads to look at, by the number of their stream: a struct thread, perhaps with WALL_ALERT,
 * or 0. It is compact, so that a round need not touch the threads that it passes over. */
enum { WALL_ALERT = 1 };
extern _Atomic uintptr_t *wall_roster;
extern _Atomic uint32_t wall_roster_end;

/* Whether a helper thread is looking. */
extern atomic_bool wall_is_watched;

/* Returns false if there is no memory. */
bool wall_prepare(void);

/* For the calling thread. The second takes the lock itself. */
void wall_open(struct thread *thread, bool is_new);
void wall_close(struct thread *thread);

/* For each image and each child of a fork, before any account is opened. */
void wall_begin(void);

/* For every sample that the thread takes of itself, whose last user_depth frames are its user's. */
void wall_note_sample(struct thread *thread, const struct sample *sample, size_t user_depth);

struct wall_look {
    struct wall_clocks clocks; /* with no turns, the times were not read */
    enum { LOOK_RUNNABLE, LOOK_BLOCKED, LOOK_STILL_BLOCKED } seen;
    const uintptr_t *frames; /* with LOOK_BLOCKED: as in wall_account */
    size_t depth;
    uint64_t asleep_until; /* if it was asleep, it stayed so at least until this time */
};

void wall_note_look(struct thread *thread, const struct wall_look *look);

/* After an update of the thread's totals: stores what is owed. Nothing is, for a pause. */
void wall_settle(struct thread *thread, const struct sched_reading *reading, bool final);

/* Writes the frames of a stack that was not walked: the thread's start routine, and the mark. */
size_t wall_stand_in(const struct thread *thread, enum mark cut, uintptr_t *frames);

#endif
