#include "runtime/watcher.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/wall/orphan.h"
#include "runtime/wall/rounds.h"

constexpr uint64_t PATIENCE = 20 * NS_PER_SECOND;
constexpr uint64_t CHORE_INTERVAL = 20 * NS_PER_MS;

enum { STACK_SIZE = 256 << 10, STEP_NS = 50000 };
enum { ABSENT, STARTING, RUNNING, DISMISSED };

struct helper {
    void (*work)(struct helper *helper);
    atomic_uint state;
    atomic_int tid;
    filter_set filters;
    struct format_usage disowned;
};

static void keep_totals(struct helper *helper);
static void keep_looking(struct helper *helper);

/* The looker opens files all the time, so it has a descriptor table of its own. Whatever needs the
 * host's table, such as reading counters, is left to the clerk. */
static struct helper clerk = {.work = keep_totals}, looker = {.work = keep_looking};

static uint64_t interval, origin;
static THREAD_LOCAL bool creating;

void watcher_plan(uint64_t new_interval, uint64_t new_origin)
{
    interval = new_interval;
    uint64_t now = interval ? clock_monotonic() : 0;
    /* An origin in the future came through a launcher, from the clock of another host. */
    origin = new_origin && new_origin <= now ? new_origin : now;
}

uint64_t watcher_origin(void)
{
    return origin;
}

static void set_state(struct helper *helper, unsigned from, unsigned to)
{
    if (atomic_compare_exchange_strong(&helper->state, &from, to))
        sys_call(SYS_futex, &helper->state, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

/* Returns whether the state was still the same at that time. */
static bool sleep_until(struct helper *helper, unsigned state, uint64_t time)
{
    struct timespec deadline = clock_timespec(time);
    long result = 0;
    while (helper->state == state && (result == 0 || result == -EINTR))
        result = sys_call(SYS_futex, &helper->state, FUTEX_WAIT_BITSET_PRIVATE, state, &deadline,
                          nullptr, FUTEX_BITSET_MATCH_ANY);
    return helper->state == state && result == -ETIMEDOUT;
}

static void keep_totals(struct helper *helper)
{
    uint64_t step = interval ? interval : CHORE_INTERVAL;
    set_state(helper, STARTING, RUNNING);
    while (sleep_until(helper, RUNNING,
                       origin + (minus_or_zero(clock_monotonic(), origin) / step + 1) * step)) {
        signal_set mask = signals_block();
        totals_disown_this_thread(&helper->disowned);
        scope_check();
        if (interval && !plan.ended) {
            totals_read_process(); /* first, or the threads' later work would seem to be nobody's */
            census_update(false);
            totals_mark_updated();
        }
        signals_restore(mask);
    }
}

/* The two signals that reach it take no lock of ours, so it spares itself blocking them. */
static void keep_looking(struct helper *helper)
{
    uint64_t next_check = 0;
    descriptor_leave_table();
    rounds_begin();
    set_state(helper, STARTING, RUNNING);
    while (sleep_until(helper, RUNNING, rounds_due())) {
        if (clerk.state == ABSENT)
            scope_check();
        bool any_lives = rounds_make_one();
        if (rounds_due() < next_check)
            continue;
        if (!any_lives)
            orphan_end_if_alone(1 + (clerk.state != ABSENT));
        totals_disown_this_thread(&helper->disowned);
        rounds_note_cost(helper->disowned.value[USAGE_CPU_NS]);
        next_check = rounds_due() + CHORE_INTERVAL;
    }
    rounds_end();
}

static void *run(void *argument)
{
    struct helper *helper = argument;
    filter_inherit(helper->filters);
    apart_is_helper = true;
    helper->disowned = (struct format_usage){};
    helper->tid = (int)sys_call(SYS_gettid);
    sys_call(SYS_prctl, PR_SET_NAME, "pmushim");
    helper->work(helper);
    totals_disown_this_thread(&helper->disowned);
    helper->state = ABSENT;
    return nullptr;
}

static void start(struct helper *helper)
{
    unsigned absent = ABSENT;
    if (!atomic_compare_exchange_strong(&helper->state, &absent, STARTING))
        return;
    helper->filters = filter_own();
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* It inherits this mask. libc's own two signals must reach it, or setuid would hang. */
    signal_set mask = signals_change(SIG_SETMASK, ~(SIGNAL_BIT(32) | SIGNAL_BIT(33)));
    creating = true;
    if (pthread_create(&thread, &attributes, run, helper) != 0)
        helper->state = ABSENT;
    creating = false;
    signals_restore(mask);
    pthread_attr_destroy(&attributes);
}

/* libc makes calls of its own for a thread, which do not ask the host's filters first. */
static bool filters_allow_a_thread(void)
{
    static const struct sys_request calls[] = {
        {SYS_clone3, {0}},
        {SYS_clone,
         {CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
          CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID}},
        {SYS_mmap, {0, STACK_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1}},
        {SYS_mprotect, {0, STACK_SIZE, PROT_READ | PROT_WRITE}},
        {SYS_madvise, {0, STACK_SIZE, MADV_DONTNEED}},
        {SYS_futex, {0, FUTEX_WAIT_BITSET_PRIVATE}},
        {SYS_futex, {0, FUTEX_WAKE_PRIVATE}},
        {SYS_openat, {AT_FDCWD, 0, O_RDONLY | O_CLOEXEC}},
        {SYS_munmap, {0}},
        {SYS_brk, {0}},
        {SYS_rt_sigprocmask, {0}},
        {SYS_rt_sigreturn, {0}},
        {SYS_rseq, {0}},
        {SYS_set_robust_list, {0}},
        {SYS_clock_nanosleep, {CLOCK_MONOTONIC}},
        {SYS_tgkill, {0}},
        {SYS_gettid, {0}},
        {SYS_exit, {0}},
    };
    for (size_t i = 0; filter_own() && i < COUNT_OF(calls); i++)
        if (!filter_permits(&calls[i]))
            return false;
    return true;
}

void watcher_start(void)
{
    if ((!interval && !plan.has_wall) || !filters_allow_a_thread())
        return;
    int saved_errno = errno;
    bool shares = descriptor_any_kept();
    if (interval || shares || plan.counters.cells)
        start(&clerk);
    if (plan.has_wall)
        start(&looker);
    if (shares) /* For a moment it has copies of the host's descriptors too. */
        sleep_until(&looker, STARTING, clock_monotonic() + PATIENCE);
    errno = saved_errno;
}

static void dismiss(struct helper *helper)
{
    set_state(helper, STARTING, DISMISSED);
    set_state(helper, RUNNING, DISMISSED);
}

static void await(struct helper *helper)
{
    static const struct timespec step = {.tv_nsec = STEP_NS};
    uint64_t deadline = clock_monotonic() + PATIENCE;
    while ((helper->state == DISMISSED ||
            (helper->state == ABSENT && helper->tid &&
             sys_call(SYS_tgkill, identity_pid(), helper->tid, 0) == 0)) &&
           clock_monotonic() < deadline)
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &step);
    if (helper->state == ABSENT)
        helper->tid = 0;
}

bool watcher_stop(void)
{
    if ((clerk.state == ABSENT && looker.state == ABSENT) || identity_of_borrower())
        return false;
    dismiss(&clerk);
    dismiss(&looker);
    await(&clerk);
    await(&looker);
    return true;
}

/* libc has whichever thread ends last run the exit handlers, which need the host's descriptors. */
void watcher_dismiss(void)
{
    watcher_stop();
}

void watcher_after_fork(void)
{
    clerk.state = looker.state = ABSENT;
    clerk.tid = looker.tid = 0;
}

bool watcher_is_being_created(void)
{
    return creating;
}
