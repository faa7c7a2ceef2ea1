#include "runtime/sigsafe/kernel/clock.h"

#include "runtime/sigsafe/kernel/sys.h"

enum cpu_time { TICKED_TIME = 0, SCHEDULER_TIME = 2 };
enum { PER_THREAD = 4 };

static clock_reader *reader;
static atomic_bool coarse;

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

struct timespec clock_timespec(uint64_t time)
{
    return (struct timespec){(time_t)(time / NS_PER_SECOND), (long)(time % NS_PER_SECOND)};
}

void clock_use(clock_reader *vdso)
{
    reader = vdso;
}

void clock_coarsen(void)
{
    coarse = true;
}

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time = {};
    if (reader)
        reader(clock, &time);
    else
        sys_call(SYS_clock_gettime, clock, &time);
    return nanoseconds(time);
}

uint64_t clock_monotonic(void)
{
    return read_clock(coarse ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC);
}

uint64_t clock_realtime(void)
{
    return read_clock(coarse ? CLOCK_REALTIME_COARSE : CLOCK_REALTIME);
}

bool clock_cpu(clockid_t clock, uint64_t *time)
{
    struct timespec value = {};
    if (sys_call(SYS_clock_gettime, clock, &value) < 0)
        return false;
    *time = nanoseconds(value);
    return true;
}

static clockid_t thread_clock(int tid, enum cpu_time kind)
{
    return (clockid_t)(~(unsigned)tid << 3 | PER_THREAD | kind);
}

clockid_t clock_of_thread(int tid)
{
    return thread_clock(tid, SCHEDULER_TIME);
}

uint64_t clock_ticked(void)
{
    uint64_t time = 0;
    clock_cpu(thread_clock(0, TICKED_TIME), &time);
    return time;
}

uint64_t clock_tick(void)
{
    struct timespec resolution = clock_timespec(4 * NS_PER_MS);
    sys_call(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
    return nanoseconds(resolution);
}
