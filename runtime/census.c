#include "runtime/census.h"

#include <time.h>

#include "runtime/description.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/sample/handler.h"
#include "runtime/sigsafe/sample/sampler.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/thread_pool.h"

/* Held while a thread's tid is cleared, and while anybody looks at a thread other than itself. */
static struct lock lock;

static struct format_thread *rest, *machine;
static struct counter_set machine_counters;

static struct format_cell *cells_of(struct format_thread *record)
{
    return (struct format_cell *)(record + 1);
}

void census_begin(void)
{
    lock = (struct lock){0};
    machine = NULL;
    rest = plan.counters.cells ? description_store_cells(THREAD_REST | THREAD_FINAL) : NULL;
}

void census_count_machine(void)
{
    for (size_t i = 0; !machine && i < plan.counters.list->count; i++)
        if (plan.counters.described[i].flags & EVENT_MACHINE &&
            plan.counters.described[i].cell != EVENT_NO_CELL)
            machine = description_store_cells(THREAD_MACHINE);
    if (machine)
        counter_set_open_machine(&machine_counters, &plan.counters, &totals_counter_io,
                                 cells_of(machine));
}

void census_join(struct thread *thread, int tid)
{
    /* Release: whoever finds the tid finds the record. */
    __atomic_store_n(&thread->tid, tid ? tid : -1, __ATOMIC_RELEASE);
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
        struct format_cell *sum = &cells_of(rest)[i];
        sum->value += cell->value;
        sum->enabled += cell->enabled;
        sum->running += cell->running;
        sum->flags |= cell->flags;
        sum->cause = MAX(sum->cause, cell->cause);
    }
}

void census_leave(struct thread *thread)
{
    if (lock_take(&lock)) {
        if (!plan.ended)
            add_to_rest(thread);
        thread->tid = 0;
        lock_give(&lock);
    }
}

void census_update(bool final)
{
    if (!lock_take(&lock))
        return;
    if (this_thread)
        totals_update_own(this_thread, final);
    if (this_thread && final)
        sample_thread_end(this_thread);
    for (struct thread *thread = thread_pool_all(); thread; thread = thread->next) {
        /* Acquire: pairs with the store in census_join. */
        if (!__atomic_load_n(&thread->tid, __ATOMIC_ACQUIRE))
            continue;
        if (thread != this_thread)
            totals_update_other(thread, final);
        if (final)
            add_to_rest(thread);
    }
    if (machine) {
        counter_set_read(&machine_counters, &totals_counter_io, cells_of(machine));
        machine->updated = store_now();
        machine->flags = THREAD_MACHINE | (final ? THREAD_FINAL : 0);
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
            if (thread != this_thread && __atomic_load_n(&thread->tid, __ATOMIC_ACQUIRE)) {
                stop_one(thread, cause);
                any = true;
            }
        lock_give(&lock);
    }
    if (any)
        sys_call(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &for_signals_under_way);
}
