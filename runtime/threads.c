#include "runtime/threads.h"

#include <sys/prctl.h>

#include "runtime/generated.h"
#include "runtime/host.h"
#include "runtime/libc.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/tail.h"
#include "runtime/sigsafe/sample/thread_pool.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/watcher.h"

enum {
    STACK_MARGIN = 8 << 10, /* of a stack's size, what may lie above libc_stack_top */
    /* At a period this much shorter than a tick, the timer would blur the start of the program. */
    FINE_PERIODS_PER_TICK = 8,
};

static pthread_key_t exit_key;
static bool has_exit_key;

static void open_counters(struct thread *thread)
{
    counter_set_open(&thread->counters, &plan.counters, &totals_counter_io, 0, -1,
                     thread->spare.cells);
}

/* Its counters are open, and before is set. is_new: it has used no CPU time worth reading. */
static signal_set begin(struct thread *thread, struct signal_view view, signal_set mask,
                        bool is_new)
{
    int tid = (int)sys_call(SYS_gettid);
    tid = MAX(tid, 0);

    thread->signals_taken = thread->exit_rounds = 0;
    thread->sampler.earlier = thread->sampler.total = thread->sampler.last_depth = 0;
    thread->sampler.met_tick = false;
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    if (!signal_stacks && !plan.no_signals)
        signal_stack_install(&thread->stacks);
    book_begin_thread(thread);
    this_thread = thread;
    census_join(thread, tid);
    if (!is_new) {
        totals_update_own(thread, false);
        thread->record->cpu_before = thread->record->usage.value[USAGE_CPU_NS];
    }
    sampler_start(thread, !is_new && !plan.paused &&
                              sampler_timer_period() * FINE_PERIODS_PER_TICK <= plan.tick);
    lock_give(&thread->lock);
    return mask & SIGNALS_UNBLOCKABLE ? mask : signal_mask_adopt(view, mask);
}

static void end(void)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    signal_set mask = signals_block();
    sampler_stop(thread);
    census_leave(thread);
    book_end_thread(thread);
    this_thread = nullptr;
    bool is_free = signal_stack_remove() && !thread->sampler.has_timer;
    counter_set_close(&thread->counters, &totals_counter_io);
    if (is_free)
        thread_pool_give(thread);
    if (atomic_fetch_sub(&apart_host_threads, 1) == 1)
        watcher_dismiss();
    signals_restore(mask);
}

/* libc calls the destructors of keys in rounds. By asking for more, ours comes after the host's. */
static LIBC_MAY_MISALIGN void on_thread_exit(void *value)
{
    struct thread *thread = value;
    if (thread == this_thread && ++thread->exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS)
        pthread_setspecific(exit_key, thread);
    else
        end();
}

void threads_end_by_hand(void)
{
    /* A task made by clone may share the thread-local storage of the thread that made it. */
    if (this_thread && sys_call(SYS_gettid) == this_thread->tid)
        end();
}

static struct range own_stack(const void *frame, size_t size)
{
    uintptr_t top = libc_stack_top(frame);
    return (struct range){top - MAX(minus_or_zero(size, STACK_MARGIN), STACK_MARGIN), top};
}

struct thread *threads_prepare_first(const struct event_list *counted)
{
    static struct event_list nothing;
    static struct counter_set no_counters;
    struct thread *thread = thread_pool_take();
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
    counter_plan_make(&plan.counters, thread ? counted : &nothing, &totals_counter_io,
                      thread ? &thread->counters : &no_counters,
                      thread ? thread->spare.cells : nullptr);
    return thread;
}

signal_set threads_begin_first(struct thread *thread, const struct format_usage *before,
                               signal_set mask)
{
    totals_update_process();
    if (!thread)
        return mask;
    bool is_main = range_holds(host.stack, (uintptr_t)__builtin_frame_address(0), 1);
    thread->stacks.ordinary = is_main ? host.stack : own_stack(__builtin_frame_address(0), 0);
    thread->before = *before;
    return begin(thread, (struct signal_view){}, mask, false);
}

void threads_after_fork(void)
{
    apart_host_threads = 1;
    thread_pool_keep_only(this_thread);
    tail_after_fork();
    store_faults = apart_waits = 0;
}

signal_set threads_begin_forked(signal_set mask)
{
    struct thread *thread = this_thread;
    if (!thread) {
        thread = thread_pool_take();
        if (!thread)
            return mask;
        thread->stacks.ordinary = own_stack(__builtin_frame_address(0), 0);
    }
    thread->before = (struct format_usage){};
    thread->start.call.function = nullptr;
    open_counters(thread);
    mask = begin(thread, signal_mask_view(), mask, false);
    totals_update_process();
    return mask;
}

static size_t stack_size_of(const pthread_attr_t *attributes)
{
    size_t size = 0;
    pthread_attr_t defaults;
    if (!attributes)
        pthread_attr_init(&defaults);
    pthread_attr_getstacksize(attributes ? attributes : &defaults, &size);
    return size;
}

struct thread *threads_prepare(const pthread_attr_t *attributes, void *function, void *argument)
{
    process_start();
    size_t stack_size = stack_size_of(attributes);
    struct thread *thread =
        process_is_ours() && !watcher_is_being_created() && stack_size >= LIBC_LEAST_STACK
            ? thread_pool_take()
            : nullptr;
    if (thread)
        generated_see_thread(function);
    apart_host_threads += thread != nullptr;
    if (thread)
        thread->start = (struct thread_start){
            .call = {function, argument},
            .stack_size = stack_size,
            .view = libc_sets_thread_mask(attributes) ? (struct signal_view){} : signal_mask_view(),
            .filters = filter_own()};
    return thread;
}

struct thread_call threads_begin(struct thread *thread)
{
    struct thread_start start = thread->start;
    filter_inherit(start.filters);
    signal_set mask = signals_block();
    thread->stacks.ordinary = own_stack(__builtin_frame_address(0), start.stack_size);
    thread->before = (struct format_usage){};
    open_counters(thread);
    mask = begin(thread, start.view, mask, true);
    if (mask & SIGNALS_UNBLOCKABLE)
        signal_mask_adopt(start.view, start.view.witness);
    signals_restore(mask);
    return start.call;
}

void threads_abandon(struct thread *thread)
{
    apart_host_threads--;
    thread_pool_give(thread);
}

void threads_adopt(void *function)
{
    struct thread *thread = this_thread ? nullptr : threads_prepare(nullptr, function, nullptr);
    if (!thread)
        return;
    thread->start.stack_size = 0;
    threads_begin(thread);
}

void threads_resume_sampling(void)
{
    struct thread *thread = this_thread;
    if (!thread)
        return;
    signal_set mask = signals_block();
    if (lock_take(&thread->lock)) {
        totals_update_own(thread, false);
        sampler_resume(thread, mask);
        lock_give(&thread->lock);
    }
    signals_restore(mask);
}
