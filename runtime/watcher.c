#include "runtime/watcher.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/sample/totals.h"

enum { STACK_SIZE = 256 << 10, PATIENCE_STEPS = 20000, STEP_NS = 50000 };
enum { ABSENT, RUNNING, DISMISSED };

static uint64_t interval, origin;
static atomic_uint state;
static atomic_int tid;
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

/* Returns false when the thread is to end. */
static bool sleep_until(uint64_t time)
{
    struct timespec deadline = clock_timespec(time);
    long result = 0;
    while (state == RUNNING && (result == 0 || result == -EINTR))
        result = sys_call(SYS_futex, &state, FUTEX_WAIT_BITSET_PRIVATE, RUNNING, &deadline, NULL,
                          FUTEX_BITSET_MATCH_ANY);
    return state == RUNNING && result == -ETIMEDOUT;
}

static void *watch(void *unused)
{
    struct format_usage disowned = {0};
    filter_inherit(0);
    tid = (int)sys_call(SYS_gettid);
    sys_call(SYS_prctl, PR_SET_NAME, "pmushim");
    while (sleep_until(origin +
                       (minus_or_zero(clock_monotonic(), origin) / interval + 1) * interval)) {
        signal_set mask = signals_block();
        scope_check();
        if (!plan.ended) {
            totals_disown_this_thread(&disowned);
            totals_read_process(); /* first, or the threads' later work would seem to be nobody's */
            census_update(false);
            totals_mark_updated();
        }
        signals_restore(mask);
    }
    totals_disown_this_thread(&disowned);
    state = ABSENT;
    return unused;
}

/* libc makes calls of its own for a thread, so none is started under a filter that the host set. */
void watcher_start(void)
{
    unsigned absent = ABSENT;
    if (!interval || filter_own() || !atomic_compare_exchange_strong(&state, &absent, RUNNING))
        return;
    int saved_errno = errno;
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* It inherits this mask. libc's own two signals must reach it, or setuid would hang. */
    signal_set mask = signals_change(SIG_SETMASK, ~(SIGNAL_BIT(32) | SIGNAL_BIT(33)));
    creating = true;
    if (pthread_create(&thread, &attributes, watch, NULL) != 0)
        state = ABSENT;
    creating = false;
    signals_restore(mask);
    pthread_attr_destroy(&attributes);
    errno = saved_errno;
}

void watcher_dismiss(void)
{
    unsigned running = RUNNING;
    if (atomic_compare_exchange_strong(&state, &running, DISMISSED))
        sys_call(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
}

bool watcher_stop(void)
{
    static const struct timespec step = {.tv_nsec = STEP_NS};
    if (state == ABSENT || identity_of_borrower())
        return false;
    watcher_dismiss();
    for (int i = 0; i < PATIENCE_STEPS &&
                    (state != ABSENT || sys_call(SYS_tgkill, identity_pid(), tid, 0) == 0);
         i++)
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &step);
    return true;
}

void watcher_after_fork(void)
{
    state = ABSENT;
}

bool watcher_is_being_created(void)
{
    return creating;
}
