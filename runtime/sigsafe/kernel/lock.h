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

/* The holder turns waiters away until it gives the lock: it is about to wait for the host. */
void lock_close(struct lock *lock);

bool lock_is_mine(const struct lock *lock);

#endif
