/* A lock that a signal handler may wait for. Hold it only with signals blocked, and take no lock
 * of the host's or of libc's under it. All zero is free, which is how a forked child resets one. */
#ifndef PMUSHIM_KERNEL_LOCK_H
#define PMUSHIM_KERNEL_LOCK_H

#include "runtime/sigsafe/common.h"

struct lock {
    atomic_uint state;
    atomic_bool closed;
    _Atomic(const void *) holder;
};

/* Returns false, without the lock, if this thread has it already or if it is closed. */
bool lock_take(struct lock *lock);
void lock_give(struct lock *lock);

/* Returns false if anybody has it. */
bool lock_try(struct lock *lock);

/* Tells the calling thread from every other, with no system call. */
const void *lock_self(void);

/* For a holder that is about to wait for the host: it turns lock_take away until it gives the lock.
 * This itself waits even for a closed lock, so no handler of ours may call it. */
bool lock_take_and_close(struct lock *lock);

#endif
