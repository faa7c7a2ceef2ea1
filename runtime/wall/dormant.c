#include "runtime/wall/dormant.h"

#include "runtime/sigsafe/kernel/clock.h"

enum {
    /* For each thread, the kernel takes some 50 ns to add up the clocks, and 700 ns to tell one. */
    CHECK_SPACING_NS = 40000,
    SWEEP_SPACING_NS = 100000,
    LEAST_RUN_NS = 4000, /* our own clock moves by less between two readings */
};

static struct {
    uint64_t explained, unexplained; /* running totals */
    uint64_t next_check, next_sweep;
    uint64_t quiet_until;
    uint64_t sweep_start, explained_then;
    bool is_stirred;
} dormant;

void dormant_begin(void)
{
    dormant = (typeof(dormant)){};
}

void dormant_explain(uint64_t cpu)
{
    dormant.explained += cpu;
}

static void compare_clocks(void)
{
    uint64_t own = 0, all = 0;
    clock_cpu(CLOCK_THREAD_CPUTIME_ID, &own); /* twice: the first brings in the kernel's code */
    bool is_read =
        clock_cpu(CLOCK_THREAD_CPUTIME_ID, &own) && clock_cpu(CLOCK_PROCESS_CPUTIME_ID, &all);
    uint64_t unexplained = all - own - dormant.explained;
    int64_t change = (int64_t)(unexplained - dormant.unexplained);
    dormant.unexplained = unexplained;
    dormant.is_stirred |= !is_read || change > LEAST_RUN_NS || change < -LEAST_RUN_NS;
}

uint64_t dormant_spacing(size_t threads)
{
    return threads * CHECK_SPACING_NS;
}

bool dormant_check(size_t threads)
{
    uint64_t now = clock_monotonic();
    if (now < dormant.next_check)
        return false;
    dormant.next_check = now + dormant_spacing(threads) * 3 / 4; /* the rounds are uneven */
    compare_clocks();
    if (!dormant.is_stirred)
        dormant.quiet_until = now;
    if (!dormant.is_stirred || now < dormant.next_sweep)
        return false;
    dormant.is_stirred = false;
    dormant.next_sweep = now + threads * SWEEP_SPACING_NS;
    dormant.sweep_start = now;
    dormant.explained_then = dormant.explained;
    return true;
}

void dormant_swept(void)
{
    dormant.quiet_until = dormant.sweep_start;
    dormant.unexplained -= dormant.explained - dormant.explained_then;
}

uint64_t dormant_quiet_until(void)
{
    return dormant.quiet_until;
}
