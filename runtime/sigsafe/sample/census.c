#include "runtime/sigsafe/sample/census.h"

#include <sys/prctl.h>
#include <time.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/handler.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/thread_pool.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/sched/sched.h"
#include "runtime/sigsafe/store/preamble.h"
#include "runtime/sigsafe/store/store.h"

/* Held while a thread joins or leaves, and while anybody looks at a thread other than itself. */
static struct lock lock;

static struct format_thread *rest;

static struct {
    struct format_thread *record;
    struct counter_set counters;
    struct cell_base base;
} machine;

/* Adds a record that holds cells for no one thread. Returns nullptr if there is no room. */
static struct format_thread *store_cells(uint16_t flags)
{
    static const struct format_cell zeros[FORMAT_MAX_COUNTED];
    struct format_thread record = {.flags = flags};
    struct piece pieces[] = {{&record, sizeof record},
                             {zeros, plan.counters.cells * sizeof *zeros}};
    return preamble_add_once(RECORD_THREAD, pieces, COUNT_OF(pieces));
}

static void store_rest(void)
{
    rest = plan.counters.cells ? store_cells(THREAD_REST | THREAD_FINAL) : nullptr;
}

void census_begin(void)
{
    lock = (struct lock){};
    machine.record = nullptr;
    machine.counters.count = 0;
    sched_begin_process();
    store_rest();
}

void census_count_machine(void)
{
    for (size_t i = 0; !machine.record && i < plan.counters.list->count; i++)
        if (plan.counters.described[i].flags & EVENT_MACHINE &&
            plan.counters.described[i].cell != EVENT_NO_CELL)
            machine.record = store_cells(THREAD_MACHINE);
    if (!machine.record)
        return;
    struct format_cell *cells = record_cells(machine.record);
    counter_set_open_machine(&machine.counters, &plan.counters, &totals_counter_io, cells);
    totals_begin_cells(&machine.base, cells);
}

/* Copies the thread's spare record into the profile, if there is room. */
static void store_record(struct thread *thread)
{
    struct format_thread *spare = &thread->spare.record;
    thread->snapshot_time = spare->updated = spare->started = store_now();
    struct piece piece = {spare, sizeof *spare + plan.counters.cells * sizeof(struct format_cell)};
    struct format_thread *stored = stream_add_record(&thread->stream, RECORD_THREAD, &piece, 1);
    thread->is_stored = stored;
    thread->is_in_rest = false;
    thread->record = stored ? stored : spare;
}

void census_join(struct thread *thread, int tid)
{
    thread->spare.record = (struct format_thread){.tid = (uint32_t)tid};
    sys_call(SYS_prctl, PR_GET_NAME, thread->spare.record.name);
    totals_begin_cells(&thread->base, thread->spare.cells);
    thread->reading = (struct reading){};
    bool is_taken = lock_take(&lock);
    lock_take(&thread->lock);
    store_record(thread);
    thread->tid = tid ? tid : -1;
    if (is_taken)
        lock_give(&lock);
    sched_begin(thread);
}

/* For a thread with no record in the profile. Once: an exec may fail after it, and the thread go
 * on. */
static void add_to_rest(struct thread *thread)
{
    if (thread->is_stored || thread->is_in_rest)
        return;
    thread->is_in_rest = true;
    usage_add_to_overflow(&store_header->overflow, &thread->record->usage);
    for (size_t i = 0; rest && i < plan.counters.cells; i++) {
        const struct format_cell *cell = &thread_cells(thread)[i];
        struct format_cell *sum = &record_cells(rest)[i];
        sum->value += cell->value;
        sum->enabled += cell->enabled;
        sum->running += cell->running;
        sum->flags |= cell->flags;
        sum->cause = MAX(sum->cause, cell->cause);
    }
}

static void update(struct thread *thread, bool final)
{
    if (!lock_take(&thread->lock))
        return;
    if (thread == this_thread)
        totals_update_own(thread, final);
    else
        totals_update_other(thread, final);
    if (thread == this_thread && final)
        sample_thread_end(thread);
    sched_update(thread, final);
    if (final)
        add_to_rest(thread);
    lock_give(&thread->lock);
}

void census_leave(struct thread *thread)
{
    if (lock_take(&lock)) {
        if (!plan.ended)
            update(thread, true);
        thread->tid = 0;
        lock_give(&lock);
    }
    sched_end(thread);
}

static void read_others(void *final)
{
    for (struct thread *thread = thread_pool_all(); thread; thread = thread->next)
        if (thread->tid && thread != this_thread) {
            totals_read_other(thread, *(bool *) final);
            sched_read_other(thread, *(bool *) final);
        }
}

void census_update(bool final)
{
    if (!lock_take(&lock))
        return;
    if (this_thread)
        update(this_thread, final);
    apart_run(read_others, &final);
    for (struct thread *thread = thread_pool_all(); thread; thread = thread->next)
        if (thread->tid && thread != this_thread)
            update(thread, final);
    if (machine.record) {
        totals_update_cells(&machine.counters, &machine.base, record_cells(machine.record));
        machine.record->updated = store_now();
        machine.record->flags = THREAD_MACHINE | (final ? THREAD_FINAL : 0);
    }
    lock_give(&lock);
}

void census_end_others(void)
{
    if (!lock_take(&lock))
        return;
    for (struct thread *thread = thread_pool_all(); thread; thread = thread->next) {
        if (!thread->tid || thread == this_thread || !lock_take(&thread->lock))
            continue;
        if (!(thread->record->flags & THREAD_CONTINUED)) /* or its time may be an older window's */
            sample_thread_end(thread);
        lock_give(&thread->lock);
    }
    lock_give(&lock);
}

static void move_machine(void)
{
    for (size_t i = 0; i < plan.counters.cells; i++)
        machine.base.before[i] = machine.base.read[i];
    machine.record = store_cells(THREAD_MACHINE);
    if (machine.record)
        totals_update_cells(&machine.counters, &machine.base, record_cells(machine.record));
}

void census_move(uint64_t end, void (*replace_profile)(void))
{
    if (!lock_take(&lock))
        return;
    /* One that is made meanwhile has an empty stream, and cannot join before we are done. */
    struct thread *first = thread_pool_all();
    for (struct thread *thread = first; thread; thread = thread->next) {
        lock_take(&thread->lock);
        if (thread->tid) {
            thread->record->updated = MIN(thread->record->updated, end);
            add_to_rest(thread);
            totals_restart_thread(thread);
        }
    }
    if (machine.record)
        machine.record->updated = MIN(machine.record->updated, end);
    replace_profile();
    store_rest();
    if (machine.record || machine.counters.count)
        move_machine();
    for (struct thread *thread = first; thread; thread = thread->next) {
        thread->stream = (struct stream){.id = thread->stream.id};
        if (thread->tid) {
            store_record(thread);
            thread->record->started = 0;
        }
        lock_give(&thread->lock);
    }
    lock_give(&lock);
}

static void stop_one(struct thread *thread, enum cause cause)
{
    sampler_silence(thread);
    thread->record->cause = (uint8_t)cause;
    if (thread->signals_taken == 0)
        thread->record->source = SOURCE_NONE;
}

void census_stop_sampling(bool all, enum cause cause)
{
    static const struct timespec for_signals_under_way = {.tv_nsec = 20 * NS_PER_MS};
    if (this_thread) {
        stop_one(this_thread, cause);
        sampler_stop(this_thread);
        signal_discard_ours(signals_claimed);
    }
    bool any = false;
    if (all && lock_take(&lock)) {
        plan.no_signals = cause;
        for (struct thread *thread = thread_pool_all(); thread; thread = thread->next)
            if (thread != this_thread && thread->tid) {
                stop_one(thread, cause);
                any = true;
            }
        lock_give(&lock);
    }
    if (any)
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &for_signals_under_way);
}
