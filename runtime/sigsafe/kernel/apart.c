#include "runtime/sigsafe/kernel/apart.h"

#include <linux/futex.h>

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/filter.h"
#include "runtime/sigsafe/kernel/signal_set.h"
#include "runtime/sigsafe/kernel/sys.h"
#include "runtime/sigsafe/kernel/usage.h"

enum { UNSHARE_FIRST = 2 }; /* CLOSE_RANGE_UNSHARE, which older headers lack */

#define LEAVE_TABLE(first) SYS_REQUEST(SYS_CLOSE_RANGE, first, UINT32_MAX, UNSHARE_FIRST)

atomic_int apart_host_threads = 1;
THREAD_LOCAL bool apart_is_private, apart_is_helper;
THREAD_LOCAL uint64_t apart_waits;

static atomic_bool is_futile; /* the kernel has no close_range */
static atomic_int copying;
static struct format_overflow used;

struct job {
    void (*function)(void *);
    void *argument;
    bool is_done;
};

bool apart_leave_table_from(unsigned first)
{
    copying++;
    apart_is_private = sys_invoke(LEAVE_TABLE(first)) == 0;
    copying--;
    return apart_is_private;
}

void apart_await_copies(void)
{
    sys_await_zero(&copying);
}

void apart_after_fork(void)
{
    copying = 0;
}

static void work(void *argument)
{
    struct job *job = argument;
    struct format_usage usage = {};
    job->is_done = apart_leave_table_from(0);
    if (job->is_done)
        job->function(job->argument);
    else
        is_futile = true;
    apart_is_private = false;
    usage_of_this_thread(&usage);
    usage.value[USAGE_VOLUNTARY_SWITCHES]++; /* its last */
    usage_add_to_overflow(&used, &usage);
}

static bool is_permitted(void)
{
    return filter_permits(SYS_REQUEST(SYS_rt_sigprocmask, SIG_SETMASK)) &&
           filter_permits(SYS_REQUEST(SYS_clone, APART_CLONE_FLAGS)) &&
           filter_permits(SYS_REQUEST(SYS_futex, 0, FUTEX_WAIT, 1)) &&
           filter_permits(SYS_REQUEST(SYS_exit)) && filter_permits(LEAVE_TABLE(0));
}

/* A real-time thread must not wait for one that starts at an ordinary priority. */
static bool would_fall_behind(void)
{
    long policy = sys_call(SYS_sched_getscheduler, 0);
    return policy > 0 && policy & SCHED_RESET_ON_FORK;
}

void apart_run(void (*function)(void *), void *argument)
{
    struct job job = {function, argument, false};
    if ((apart_host_threads > 1 || apart_is_helper) && !apart_is_private && !is_futile &&
        !would_fall_behind()) {
        /* Our handler lets some signals in. Here a frame would land on the other thread's stack. */
        signal_set mask = signals_block();
        sys_enter();
        long waits = is_permitted() ? arch_call_in_thread(&job, work, APART_CLONE_FLAGS) : 0;
        sys_leave();
        signals_restore(mask);
        apart_waits += (uint64_t)MAX(waits, 0);
    }
    if (!job.is_done)
        function(argument);
}

void apart_take_usage(struct format_usage *sum)
{
    if (!__atomic_exchange_n(&used.count, 0, __ATOMIC_RELAXED))
        return;
    for (int field = 0; field < USAGE_FIELDS; field++)
        __atomic_fetch_add(&sum->value[field],
                           __atomic_exchange_n(&used.usage.value[field], 0, __ATOMIC_RELAXED),
                           __ATOMIC_RELAXED);
}
