#include "runtime/sigsafe/sample/sampler.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/sample/ring_map.h"
#include "runtime/sigsafe/signals/claim.h"

/* When "cpu" is not sampled, the timer only saves the totals. */
constexpr uint64_t HEARTBEAT = 10 * NS_PER_MS;

enum {
    SENTINEL_SWITCHES = 128,
    MOST_UNSEEN_TICKS = 6, /* of CPU time; chance alone leaves so long a gap once in 400 */
};

struct plan plan;
THREAD_LOCAL struct thread *this_thread;

static _Atomic uint64_t timer_count;

/* struct sigevent as the kernel sees it; libcs name the thread's field differently. */
struct kernel_sigevent {
    uint64_t value;
    int signal, notify, tid;
    int padding[11];
};

uint64_t sampler_timer_period(void)
{
    return plan.cpu == PLAN_NO_CPU ? HEARTBEAT : plan.sampled[plan.cpu].attr.sample_period;
}

static void stop_timer(struct sampler *sampler)
{
    if (sampler->has_timer && sys_call(SYS_timer_delete, sampler->timer) == 0)
        timer_count--;
    sampler->has_timer = false;
}

/* A timer fires only at a tick. If it is due at once, it fires at the thread's first, which a short
 * thread meets in proportion to its length. A period longer than a tick starts at a random phase.
 */
static uint64_t first_expiry(uint64_t period)
{
    return period <= plan.tick || plan.cpu == PLAN_NO_CPU ? 1 : 1 + sys_random() % period;
}

static enum cause start_timer(struct thread *thread, int signal)
{
    struct sampler *sampler = &thread->sampler;
    struct kernel_sigevent event = {SIGNAL_COOKIE, signal, SIGEV_THREAD_ID, thread->tid, {0}};
    /* Each timer takes one of the signals that the host's user may have queued. */
    long result = timer_count < plan.timer_budget
                      ? sys_call(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &sampler->timer)
                      : -EAGAIN;
    if (result == 0) {
        timer_count++;
        sampler->has_timer = sampler->is_fresh = true;
        uint64_t period = sampler_timer_period();
        struct itimerspec times = {clock_timespec(period), clock_timespec(first_expiry(period))};
        result = sys_call(SYS_timer_settime, sampler->timer, 0, &times, nullptr);
    }
    if (result == 0)
        return CAUSE_NONE;
    stop_timer(sampler);
    return result == -EPERM ? CAUSE_SECCOMP : CAUSE_NO_TIMER;
}

static void note_source(struct thread *thread, enum source source, enum cause cause)
{
    thread->record->source = (uint8_t)source;
    thread->record->cause = (uint8_t)cause;
}

static enum cause cause_of(size_t event, int error)
{
    if (error == -ENOBUFS)
        return CAUSE_LOCKED_MEMORY;
    return counter_cause(plan.sampled_list, &plan.sampled_list->events[event], error);
}

/* Tries for a ring that sees all CPU time, and then, if that will do, for one that sees user mode.
 */
static bool open_cpu_ring(struct thread *thread, bool user_only_will_do)
{
    struct ring *ring = &thread->sampler.rings[plan.cpu];
    struct perf_event_attr attr = plan.sampled[plan.cpu].attr;
    enum cause cause = plan.no_cpu_ring;
    if (cause == CAUSE_NONE) {
        int error = ring_open(ring, &attr);
        cause = error ? cause_of((size_t)plan.cpu, error) : CAUSE_NONE;
        if (cause == CAUSE_PRIVILEGE || cause == CAUSE_NO_PERF || cause == CAUSE_UNSUPPORTED)
            plan.no_cpu_ring = cause;
    }
    if (user_only_will_do && (cause == CAUSE_PRIVILEGE || cause == plan.no_trap) &&
        cause != CAUSE_NONE) {
        attr.exclude_kernel = attr.exclude_hv = attr.exclude_callchain_kernel = 1;
        int error = ring_open(ring, &attr);
        if (error)
            cause = cause_of((size_t)plan.cpu, error);
        else
            thread->record->flags |= THREAD_USER_ONLY;
    }
    note_source(thread, ring->control ? plan.delivery : thread->record->source, cause);
    return ring->control;
}

static void move_to_ring(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (descriptor_open_would_wait())
        return;
    bool was_hectic = thread->record->cause == CAUSE_HECTIC;
    ring_close(&sampler->sentinel);
    sampler->wants_ring = false;
    if (!open_cpu_ring(thread, plan.user_only_will_do))
        return;
    stop_timer(sampler);
    if (was_hectic)
        thread->record->cause = CAUSE_HECTIC;
}

/* A thread that comes to wake in step with the tick gets no signal from the timer. This one, which
 * takes no sample and needs no timer, lets it notice that. */
static bool post_sentinel(struct sampler *sampler)
{
    struct perf_event_attr attr = plan.sampled[plan.cpu].attr;
    attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
    attr.sample_period = SENTINEL_SWITCHES;
    attr.sample_type = 0;
    return !descriptor_open_would_wait() && ring_open_sized(&sampler->sentinel, &attr, 0) == 0;
}

void sampler_move_to_ring(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (plan.paces_cpu && pace_begins_hectic(&sampler->pace) && post_sentinel(sampler))
        sampler->wants_ring = false;
    else
        move_to_ring(thread);
}

static void leave_ring(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    if (post_sentinel(sampler) && sampler_move_to_timer(thread))
        sampler->wants_ring = false;
    else
        ring_close(&sampler->sentinel);
    sampler->pace.unseen = 0;
}

void sampler_keep_pace(struct thread *thread)
{
    struct sampler *sampler = &thread->sampler;
    struct pace *pace = &sampler->pace;
    bool has_ring = sampler->rings[plan.cpu].control && !(thread->record->flags & THREAD_USER_ONLY);
    if ((!has_ring && !sampler->sentinel.control) || plan.no_signals ||
        !pace_judge(pace, &thread->record->usage))
        return;
    if (!has_ring && (!pace->is_hectic || pace->unseen > MOST_UNSEEN_TICKS * plan.tick))
        move_to_ring(thread);
    else if (has_ring && plan.paces_cpu && pace->is_hectic && pace->meets_ticks)
        leave_ring(thread);
    if (sampler->sentinel.control)
        note_source(thread, SOURCE_TIMER, CAUSE_HECTIC);
}

bool sampler_move_to_timer(struct thread *thread)
{
    if (start_timer(thread, SIGNAL_TIMER) != CAUSE_NONE)
        return false;
    ring_close(&thread->sampler.rings[plan.cpu]);
    thread->sampler.wants_ring = true;
    return true;
}

static void start_cpu(struct thread *thread, bool at_once)
{
    note_source(thread, SOURCE_NONE, CAUSE_NONE);
    if (at_once && open_cpu_ring(thread, plan.user_only_will_do))
        return;
    enum cause no_timer = start_timer(thread, SIGNAL_TIMER);
    if (no_timer) {
        if (!open_cpu_ring(thread, true))
            note_source(thread, SOURCE_NONE, no_timer);
        return;
    }
    enum cause no_ring = at_once ? thread->record->cause : plan.no_cpu_ring;
    thread->sampler.wants_ring = !at_once && (!no_ring || plan.user_only_will_do);
    note_source(thread, SOURCE_TIMER, thread->sampler.wants_ring ? CAUSE_SHORT_THREAD : no_ring);
}

static void start_others(struct thread *thread)
{
    for (size_t i = 0; i < plan.sampled_count; i++) {
        if ((int)i == plan.cpu || plan.sampled[i].described.cause ||
            plan.sampled[i].described.flags & EVENT_WALL)
            continue;
        int error = ring_open(&thread->sampler.rings[i], &plan.sampled[i].attr);
        if (error)
            thread->record->cause = (uint8_t)cause_of(i, error);
        else if (plan.cpu == PLAN_NO_CPU && thread->record->source == SOURCE_NONE)
            note_source(thread, plan.delivery, plan.no_trap);
    }
}

void sampler_start(struct thread *thread, bool at_once)
{
    struct sampler *sampler = &thread->sampler;
    sampler->on_spare_signal = sampler->wants_ring = sampler->covered_loss = false;
    sampler->repeats = 0;
    sampler->pace = (struct pace){};
    sampler->accounted =
        thread->record->usage.value[USAGE_CPU_NS] + thread->before.value[USAGE_CPU_NS];
    if (plan.no_signals || !signal_stacks || !filter_permits(SYS_REQUEST(SYS_rt_sigreturn))) {
        note_source(thread, SOURCE_NONE, plan.no_signals ? plan.no_signals : CAUSE_SECCOMP);
        return;
    }
    if (plan.cpu == PLAN_NO_CPU) {
        note_source(thread, SOURCE_NONE, CAUSE_SETTING);
        start_timer(thread, SIGNAL_TIMER);
    } else {
        start_cpu(thread, at_once);
    }
    start_others(thread);
}

void sampler_fall_back(struct thread *thread)
{
    sampler_stop(thread);
    thread->sampler.on_spare_signal = true;
    thread->sampler.wants_ring = false;
    bool ticking = start_timer(thread, SIGNAL_SPARE) == CAUSE_NONE;
    if (plan.sampled_count)
        note_source(thread, ticking ? SOURCE_TIMER : SOURCE_NONE, CAUSE_SIGNAL_HELD);
}

void sampler_stop(struct thread *thread)
{
    stop_timer(&thread->sampler);
    ring_close(&thread->sampler.sentinel);
    for (size_t i = 0; i < plan.sampled_count; i++)
        ring_close(&thread->sampler.rings[i]);
}

void sampler_resume(struct thread *thread, signal_set mask)
{
    if (thread->sampler.on_spare_signal && mask & signals_claimed)
        sampler_fall_back(thread);
    else if (!thread->sampler.has_timer &&
             (plan.cpu == PLAN_NO_CPU || !thread->sampler.rings[plan.cpu].control))
        sampler_start(thread, false);
}

void sampler_silence(struct thread *thread)
{
    static const struct itimerspec never;
    thread->sampler.wants_ring = false;
    if (thread->sampler.has_timer)
        sys_call(SYS_timer_settime, thread->sampler.timer, 0, &never, nullptr);
    for (size_t i = 0; i < plan.sampled_count; i++)
        ring_silence(&thread->sampler.rings[i]);
    ring_silence(&thread->sampler.sentinel);
}

void sampler_start_process_timer(void)
{
    struct kernel_sigevent event = {SIGNAL_COOKIE, SIGNAL_SPARE, SIGEV_SIGNAL, 0, {0}};
    struct itimerspec times = {clock_timespec(plan.tick), clock_timespec(1)};
    int timer = 0;
    if (sys_call(SYS_timer_create, CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0)
        sys_call(SYS_timer_settime, timer, 0, &times, nullptr);
}

void sampler_after_fork(struct thread *thread)
{
    timer_count = 0;
    if (thread)
        thread->sampler = (struct sampler){};
}
