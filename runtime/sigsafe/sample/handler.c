#include "runtime/sigsafe/sample/handler.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/sample/ring_map.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/scope.h"
#include "runtime/sigsafe/sample/tail.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/sched/sched.h"
#include "runtime/sigsafe/sched/wall.h"
#include "runtime/sigsafe/store/stack_tree.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/sigsafe/unwind/unloading.h"
#include "runtime/sigsafe/unwind/unwind.h"

enum {
    /* The first samples bring in our tables and stacks. Those faults are not the host's. */
    COLD_PROCESS_SIGNALS = 256,
    COLD_THREAD_SIGNALS = 2,
    /* So many signals with no register changed: the event is one that our own signal raises. */
    ECHO_LIMIT = 20000,
    WORTH_A_RING_NS = 1000000, /* of CPU time used */
    WORTH_COVERING_NS = 200000,
    LONG_PAUSE_NS = 100000000,
};

static atomic_uint process_signals;

/* One visit of the handler. */
struct visit {
    struct thread *thread;
    const siginfo_t *info;
    ucontext_t *context;
    uint64_t now;
    bool is_paused;
    bool holds_unloading, is_unheld;
    struct region *region;
    uintptr_t *user; /* the user frames, with room before them for the kernel's */
    size_t depth;    /* 0 until the stack is walked */
};

static void walk_stack(struct visit *visit)
{
    if (visit->depth)
        return;
    /* Even a lone frame is found by a walk, which is what tells a JavaScript function. */
    bool is_lone = plan.call_graph == CALL_GRAPH_NONE;
    struct unwind_request request = {.context = &visit->context->uc_mcontext,
                                     .stack = visit->thread->stacks.ordinary,
                                     .frame_pointers_only =
                                         is_lone || plan.call_graph == CALL_GRAPH_FP,
                                     .max_depth = is_lone ? 1 : plan.max_stack,
                                     .holds_unloading = &visit->holds_unloading,
                                     .spare = &visit->thread->unwind_spare};
    visit->depth = unwind(&request, visit->user);
    if (is_lone) {
        visit->depth = 1;
        visit->user[visit->depth++] = MARK_CUT_NOT_WALKED;
    }
}

/* The host's dlclose may be waiting. Frames that were guessed must then be walked again. */
static void let_go(struct visit *visit)
{
    if (!visit->holds_unloading)
        return;
    unloading_release();
    visit->holds_unloading = false;
    visit->depth = 0;
}

/* Stores the user frames, under these further ones. */
static void store(struct visit *visit, size_t event, uint64_t weight, const uintptr_t *inner,
                  size_t inner_depth)
{
    struct thread *thread = visit->thread;
    uintptr_t *frames = visit->user - inner_depth;
    for (size_t i = 0; i < inner_depth; i++)
        frames[i] = inner[i];
    size_t depth = inner_depth + visit->depth;
    depth += region_mark(visit->region, &thread->stream, frames + depth);
    struct sample sample = {(unsigned)event, visit->now, weight, frames, depth, visit->is_unheld};
    if (!thread->is_stored || !stack_tree_add_sample(&thread->stream, &sample))
        store_count_drop(store_refusal(), 1);
    if (plan.has_wall && visit->context)
        wall_note_sample(thread, &sample, visit->depth);
    if ((int)event == plan.cpu) {
        thread->sampler.accounted += weight;
        thread->sampler.total += weight;
    }
    thread->sampler.last_region = visit->region;
    if (thread->sampler.total)
        thread->sampler.last_depth = visit->depth;
}

/* For a record whose stack is not the one that we can walk: its own calls, if any, then a mark. */
static void use_record_frames(struct visit *visit, const struct ring_record *record, enum mark mark)
{
    visit->depth = 0;
    visit->user[visit->depth++] =
        record->in_kernel ? arch_pc(&visit->context->uc_mcontext) : record->ip;
    for (size_t i = 0; i < record->call_depth; i++)
        visit->user[visit->depth++] = record->calls[i];
    visit->user[visit->depth++] = mark;
}

/* The thread has run no user code since a sample in the kernel, or since the last in user mode. */
static void store_record(struct visit *visit, size_t event, uint64_t weight,
                         struct ring_record *record)
{
    const struct perf_event_attr *attr = &plan.sampled[event].attr;
    uintptr_t pc = arch_pc(&visit->context->uc_mcontext);
    bool by_branches = attr->sample_type & PERF_SAMPLE_BRANCH_STACK;
    bool late = !record->in_kernel && !record->last && record->ip != pc;
    if (by_branches || late)
        use_record_frames(visit, record, by_branches ? MARK_CUT_DEPTH : MARK_CUT_LATE);
    else
        walk_stack(visit);
    if (record->in_kernel && !record->kernel_depth)
        record->kernel[record->kernel_depth++] =
            (intptr_t)record->ip < 0 ? record->ip : MARK_KERNEL;
    bool skidded = attr->precise_ip && !record->in_kernel && visit->user[0] == pc;
    if (skidded)
        visit->user[0] = record->ip;
    store(visit, event, weight, record->kernel, record->in_kernel ? record->kernel_depth : 0);
    if (by_branches || late || skidded)
        visit->depth = 0;
}

/* A long system call filled the ring, and the stack is still the same; or the thread switches
 * often, and perf's clock stands still for a part of each switch. The CPU clock says for how long.
 */
static void cover_loss(struct visit *visit)
{
    struct sampler *sampler = &visit->thread->sampler;
    uint64_t cpu = 0;
    if (!clock_cpu(CLOCK_THREAD_CPUTIME_ID, &cpu))
        return;
    sampler->covered_loss = true;
    walk_stack(visit);
    if (cpu > sampler->accounted + WORTH_COVERING_NS)
        store(visit, (size_t)plan.cpu, cpu - sampler->accounted, &(uintptr_t){MARK_KERNEL}, 1);
}

/* With ours, the records are of the handler itself: its time is shown, its other events are not. */
static void drain(struct visit *visit, size_t event, bool ours)
{
    struct sampler *sampler = &visit->thread->sampler;
    const struct ring *ring = &sampler->rings[event];
    const struct sampled_event *sampled = &plan.sampled[event];
    bool is_cpu = (int)event == plan.cpu;
    bool overflowed = is_cpu && !ours && ring_is_nearly_full(ring);
    struct ring_record record;
    for (size_t left = ring->words; left && ring_take(ring, &record); left--) {
        if (record.type == RING_THROTTLE) {
            store_count_drop(DROP_THROTTLED, 1);
        } else if (record.type == RING_LOST) {
            if (!is_cpu || !sampler->covered_loss)
                store_count_drop(DROP_RING_FULL, record.count);
        } else {
            uint64_t weight = sampled->attr.freq ? record.count : ring->period;
            overflowed &= record.in_kernel;
            sampler->covered_loss &= !is_cpu;

            if (!ours) {
                store_record(visit, event, weight, &record);
            } else if (sampled->described.flags & EVENT_TIME) {
                walk_stack(visit);
                store(visit, event, weight, &(uintptr_t){(uintptr_t)drain}, 1);
            }
        }
    }
    if (overflowed || (is_cpu && !ours && sampler->pace.is_hectic))
        cover_loss(visit);
}

/* What comes into a ring once the handler has begun is of the handler's making. */
static void fence_all(struct thread *thread, bool fenced)
{
    for (size_t event = 0; event < plan.sampled_count; event++)
        ring_fence(&thread->sampler.rings[event], fenced);
}

static void drain_all(struct visit *visit, bool ours)
{
    for (size_t event = 0; event < plan.sampled_count; event++)
        if (!ring_is_empty(&visit->thread->sampler.rings[event]))
            drain(visit, event, ours);
    let_go(visit);
}

/* The timer counts the periods that passed between ticks. It was due at once, if it is fresh. */
static void take_timer_sample(struct visit *visit)
{
    struct sampler *sampler = &visit->thread->sampler;
    uint64_t period = sampler_timer_period();
    uint64_t weight = ((uint64_t)visit->info->si_overrun + 1) * period;
    if (sampler->is_fresh && period <= plan.tick)
        weight -= period / 2;
    sampler->is_fresh = false;
    sampler->pace.was_seen = true;
    sampler->met_tick |= !sampler->total;
    walk_stack(visit);
    store(visit, (size_t)plan.cpu, weight, nullptr, 0);
    let_go(visit);
    if (sampler->wants_ring && sampler->total >= WORTH_A_RING_NS)
        sampler_move_to_ring(visit->thread);
}

void sample_thread_end(struct thread *thread)
{
    /* The wall clock settles its own account. */
    uint64_t weight = plan.has_wall && plan.cpu == (int)plan.wall ? 0 : tail_settle(thread);
    struct visit visit = {.thread = thread,
                          .now = thread == this_thread ? store_now() : 0, /* as its last sample */
                          .user = thread->frames + RING_MAX_KERNEL_FRAMES,
                          .region = thread->sampler.last_region,
                          .depth = thread->sampler.last_depth};
    if (!weight || !visit.depth)
        return;
    visit.holds_unloading = unloading_hold_off();
    visit.is_unheld = !visit.holds_unloading;
    store(&visit, (size_t)plan.cpu, weight, nullptr, 0);
    let_go(&visit);
}

static void break_echo(struct visit *visit)
{
    struct sampler *sampler = &visit->thread->sampler;
    uint64_t hash = arch_pc(&visit->context->uc_mcontext);
    for (unsigned number = 0; number < ARCH_REGISTERS; number++)
        hash = (hash ^ arch_register(&visit->context->uc_mcontext, number)) * HASH_FACTOR;
    sampler->repeats = hash == sampler->last_context ? sampler->repeats + 1 : 0;
    sampler->last_context = hash;
    for (size_t event = 0; sampler->repeats == ECHO_LIMIT && event < plan.sampled_count; event++) {
        if (!(plan.sampled[event].described.flags & EVENT_TIME)) {
            ring_close(&sampler->rings[event]);
            store_count_drop(DROP_THROTTLED, 1);
        }
    }
}

/* A short pause leaves the rings running, so that sampling goes on the moment that it ends. */
static void pass_over(struct visit *visit)
{
    struct sampler *sampler = &visit->thread->sampler;
    struct ring_record record;
    for (size_t event = 0; event < plan.sampled_count; event++)
        while (!ring_is_empty(&sampler->rings[event]) && ring_take(&sampler->rings[event], &record))
            continue;
    sampler->is_fresh = false;
    if (plan.cpu != PLAN_NO_CPU && sampler->rings[plan.cpu].control &&
        visit->now > store_header->paused_since + LONG_PAUSE_NS)
        sampler_move_to_timer(visit->thread);
}

static void take_samples(struct visit *visit)
{
    drain_all(visit, false);
    if (visit->info->si_code == SI_TIMER && visit->thread->sampler.has_timer &&
        plan.cpu != PLAN_NO_CPU)
        take_timer_sample(visit);
}

static void measure(struct visit *visit)
{
    struct thread *thread = visit->thread;
    struct sampler *sampler = &thread->sampler;
    visit->now = store_now();
    visit->region = book_innermost(thread);
    if (visit->is_paused)
        pass_over(visit);
    else
        take_samples(visit);
    fence_all(thread, false);
    if (sampler->on_spare_signal && signal_mask_release(visit->context)) {
        sampler_stop(thread);
        totals_update_own(thread, false);
        sampler_start(thread, false);
    }
    uint64_t cpu = totals_update_if_due(thread, visit->now);
    sched_follow(thread, visit->now);
    if (plan.has_other_rings)
        break_echo(visit);
    if (!visit->is_paused)
        drain_all(visit, true);
    if (cpu)
        sampler->accounted = cpu;
    if (cpu && plan.cpu != PLAN_NO_CPU && !visit->is_paused)
        sampler_keep_pace(thread);
}

static void measure_without_our_faults(void *argument)
{
    struct visit *visit = argument;
    struct thread *thread = visit->thread;
    /* Later ones are few, but would show in a region that takes none of its own. */
    bool cold = ++thread->signals_taken <= COLD_THREAD_SIGNALS || thread->book ||
                (process_signals < COLD_PROCESS_SIGNALS && ++process_signals);
    uint64_t faults = cold ? usage_minor_faults() : 0;
    uint64_t disowned = thread->before.value[USAGE_MINOR_FAULTS] + store_faults;
    /* This sample stands for time that is past, and so for the state before any change. */
    visit->is_paused = plan.paused;
    scope_check();
    if (!lock_take(&thread->lock))
        return;
    measure(visit);
    if (faults) {
        disowned = thread->before.value[USAGE_MINOR_FAULTS] + store_faults - disowned;
        totals_disown_faults(thread, minus_or_zero(usage_minor_faults(), faults + disowned));
    }
    lock_give(&thread->lock);
}

static void on_sample(siginfo_t *info, ucontext_t *context)
{
    struct thread *thread = this_thread;
    if (!thread || plan.ended)
        return;
    fence_all(thread, true);
    struct visit visit = {thread, info, context, .user = thread->frames + RING_MAX_KERNEL_FRAMES};
    call_on_our_stack(measure_without_our_faults, &visit);
}

static void on_hold(void)
{
    struct thread *thread = this_thread;
    if (!thread || thread->sampler.on_spare_signal || !lock_take(&thread->lock))
        return;
    if (signal_claim_spare(&sample_handler))
        sampler_fall_back(thread);
    else
        sampler_stop(thread);
    lock_give(&thread->lock);
}

const struct signal_client sample_handler = {on_sample, on_hold};
