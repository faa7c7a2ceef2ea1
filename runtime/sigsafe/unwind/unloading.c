#include "runtime/sigsafe/unwind/unloading.h"

#include "runtime/sigsafe/kernel/sys.h"

/* Sequentially consistent: a holder sees the unloading, or that waits for the holder. */
static atomic_int under_way, holders;

void unloading_begin(void)
{
    under_way++;
    while (holders)
        sys_await_zero(&holders);
}

void unloading_end(void)
{
    if (under_way > 0) /* not in a child that a destructor has forked */
        under_way--;
}

bool unloading_hold_off(void)
{
    if (under_way)
        return false;
    holders++;
    if (!under_way)
        return true;
    holders--;
    return false;
}

void unloading_release(void)
{
    holders--;
}

void unloading_after_fork(void)
{
    under_way = holders = 0;
}
