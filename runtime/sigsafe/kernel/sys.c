#include "runtime/sigsafe/kernel/sys.h"

#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/filter.h"

enum { AWAIT_STEP_NS = 50000, AWAIT_STEPS = 2000 };

/* Some seconds: a call that is still under way when the filter comes may kill the host. */
enum { SETTLE_STEPS = 50000, SETTLE_SPINS = INT32_MAX };

static atomic_int calls_under_way;

/* Sequentially consistent, with filter_add: we see the new filter, or sys_settle sees us. */
void sys_enter(void)
{
    calls_under_way++;
}

void sys_leave(void)
{
    calls_under_way--;
}

long sys_invoke(const struct sys_request *request)
{
    sys_enter();
    long result =
        filter_permits(request) ? arch_syscall(request->number, request->argument) : -EPERM;
    sys_leave();
    return result;
}

void sys_settle(bool may_sleep)
{
    const struct timespec step = {.tv_nsec = AWAIT_STEP_NS};
    const long sleep[6] = {CLOCK_MONOTONIC, 0, (long)&step};
    uint64_t limit = may_sleep ? SETTLE_STEPS : SETTLE_SPINS;
    for (uint64_t i = 0; i < limit && calls_under_way > 0; i++)
        if (may_sleep)
            arch_syscall(SYS_clock_nanosleep, sleep);
}

void sys_after_fork(void)
{
    calls_under_way = 0;
}

void sys_await_zero(const atomic_int *count)
{
    const struct timespec step = {.tv_nsec = AWAIT_STEP_NS};
    for (int i = 0; i < AWAIT_STEPS && *count > 0; i++)
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &step);
}

uint64_t sys_limit(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    sys_call(SYS_prlimit64, 0, resource, nullptr, &limit);
    return limit.rlim_cur;
}

uint64_t sys_random(void)
{
    uint64_t bits = 0;
    sys_call(SYS_getrandom, &bits, sizeof bits, GRND_NONBLOCK);
    return bits ^ (clock_monotonic() * HASH_FACTOR);
}
