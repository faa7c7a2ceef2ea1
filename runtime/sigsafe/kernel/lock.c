#include "runtime/sigsafe/kernel/lock.h"

#include <linux/futex.h>
#include <time.h>

#include "runtime/sigsafe/kernel/sys.h"

enum { FREE, HELD, CONTENDED };

const void *lock_self(void)
{
    static THREAD_LOCAL char mark;
    return &mark;
}

static bool lock_is_mine(const struct lock *lock)
{
    return atomic_load_explicit(&lock->holder, memory_order_relaxed) == lock_self();
}

bool lock_try(struct lock *lock)
{
    unsigned expected = FREE;
    if (!atomic_compare_exchange_strong(&lock->state, &expected, HELD))
        return false;
    atomic_store_explicit(&lock->holder, lock_self(), memory_order_relaxed);
    return true;
}

static bool take(struct lock *lock, bool gives_way)
{
    /* Waits are timed, because a seccomp filter may forbid the holder to wake us. They grow, or a
     * crowd of waiters would use up the CPU that the holder needs. */
    struct timespec patience = {.tv_nsec = 2 * NS_PER_MS};
    if (lock_try(lock))
        return true;
    if (lock_is_mine(lock))
        return false;
    while (atomic_exchange(&lock->state, CONTENDED) != FREE) {
        if (gives_way && lock->closed)
            return false;
        sys_call(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, CONTENDED, &patience);
        patience.tv_nsec = MIN(2 * patience.tv_nsec, (long)NS_PER_SECOND - 1);
    }
    atomic_store_explicit(&lock->holder, lock_self(), memory_order_relaxed);
    return true;
}

void lock_give(struct lock *lock)
{
    atomic_store_explicit(&lock->closed, false, memory_order_relaxed);
    atomic_store_explicit(&lock->holder, nullptr, memory_order_relaxed);
    if (atomic_exchange(&lock->state, FREE) == CONTENDED)
        sys_call(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

bool lock_take(struct lock *lock)
{
    return take(lock, true);
}

bool lock_take_and_close(struct lock *lock)
{
    bool taken = take(lock, false);
    if (taken)
        lock->closed = true;
    return taken;
}
