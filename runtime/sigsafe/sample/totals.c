#include "runtime/sigsafe/sample/totals.h"

#include <string.h>
#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/region/book.h"
#include "runtime/sigsafe/store/store.h"

constexpr uint64_t UPDATE_INTERVAL = 20 * NS_PER_MS;
constexpr uint64_t SNAPSHOT_INTERVAL = 100 * NS_PER_MS;

enum {
    PROCESS_UPDATE_SHARE = 200
}; /* reading the process's totals may take this part of the time */

static struct format_usage process_before;
static _Atomic uint64_t process_due;
static atomic_int process_readers; /* no lock: in a bare Go program nothing may be thread-local */

static int open_counter(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    /* Opening may sleep, so the leader is not held meanwhile; the kernel checks what it is. */
    int leader_fd = leader >= 0 ? descriptor_use(leader) : -1;
    if (leader >= 0 && leader_fd < 0)
        return leader_fd;
    if (leader >= 0)
        descriptor_done();
    int fd = descriptor_open(
        SYS_REQUEST(SYS_perf_event_open, attr, pid, cpu, leader_fd, PERF_FLAG_FD_CLOEXEC));
    return fd < 0 ? fd : descriptor_keep(fd);
}

static long read_counter(int handle, void *buffer, size_t size)
{
    int fd = descriptor_use(handle);
    if (fd < 0)
        return fd;
    long result = sys_call(SYS_read, fd, buffer, size);
    descriptor_done();
    return result;
}

const struct counter_io totals_counter_io = {open_counter, read_counter, descriptor_release};

/* A total is a reading less a base. In a pause the base rises instead. Neither goes back, though a
 * reading may lag behind our own faults or behind another's. */
static void store_total(uint64_t *total, uint64_t read, uint64_t *before)
{
    uint64_t gain = minus_or_zero(read, *before + *total);
    if (plan.paused)
        __atomic_fetch_add(before, gain, __ATOMIC_RELAXED);
    else
        *total += gain;
}

static void restart_total(uint64_t *total, uint64_t *before)
{
    __atomic_fetch_add(before, *total, __ATOMIC_RELAXED);
    *total = 0;
}

static void store_usage(struct format_usage *stored, const struct format_usage *read,
                        struct format_usage *before)
{
    for (int field = 0; field < USAGE_FIELDS; field++)
        store_total(&stored->value[field], read->value[field], &before->value[field]);
}

static void restart_usage(struct format_usage *stored, struct format_usage *before)
{
    for (int field = 0; field < USAGE_FIELDS; field++)
        restart_total(&stored->value[field], &before->value[field]);
}

void totals_begin_cells(struct cell_base *base, const struct format_cell *cells)
{
    for (size_t i = 0; i < plan.counters.cells; i++) {
        base->read[i] = cells[i];
        base->before[i] = (struct format_cell){};
    }
}

void totals_update_cells(const struct counter_set *set, struct cell_base *base,
                         struct format_cell *cells)
{
    counter_set_read(set, &totals_counter_io, base->read);
    for (size_t i = 0; i < plan.counters.cells; i++) {
        store_total(&cells[i].value, base->read[i].value, &base->before[i].value);
        store_total(&cells[i].enabled, base->read[i].enabled, &base->before[i].enabled);
        store_total(&cells[i].running, base->read[i].running, &base->before[i].running);
        cells[i].cause = base->read[i].cause;
        cells[i].flags = base->read[i].flags;
    }
}

static void restart_cells(struct cell_base *base, struct format_cell *cells)
{
    for (size_t i = 0; i < plan.counters.cells; i++) {
        restart_total(&cells[i].value, &base->before[i].value);
        restart_total(&cells[i].enabled, &base->before[i].enabled);
        restart_total(&cells[i].running, &base->before[i].running);
    }
}

static void store_thread(struct thread *thread, const struct format_usage *usage,
                         enum usage_result result, bool final)
{
    struct format_thread *record = thread->record;
    if (result == USAGE_READ_NOTHING) {
        book_copy(thread, nullptr);
        return;
    }
    store_usage(&record->usage, usage, &thread->before);
    totals_update_cells(&thread->counters, &thread->base, thread_cells(thread));
    book_copy(thread, usage);
    record->updated = store_now();
    uint16_t flags = (final ? THREAD_FINAL : 0) | (result == USAGE_READ_CPU ? THREAD_CPU_ONLY : 0);
    flags |= record->flags & (THREAD_USER_ONLY | THREAD_CONTINUED);
    /* Release: a reader that sees THREAD_FINAL finds the final counts. */
    __atomic_store_n(&record->flags, flags, __ATOMIC_RELEASE);
}

void totals_restart_thread(struct thread *thread)
{
    struct format_thread *spare = &thread->spare.record;
    memmove(spare, thread->record,
            sizeof *spare + plan.counters.cells * sizeof(struct format_cell));
    thread->sampler.earlier += minus_or_zero(spare->usage.value[USAGE_CPU_NS], spare->cpu_before);
    spare->cpu_before = 0;
    spare->flags |= THREAD_CONTINUED;
    restart_usage(&spare->usage, &thread->before);
    restart_cells(&thread->base, thread->spare.cells);
}

void totals_disown_faults(struct thread *thread, uint64_t faults)
{
    thread->before.value[USAGE_MINOR_FAULTS] += faults;
    thread->ours.value[USAGE_MINOR_FAULTS] += faults;
    __atomic_fetch_add(&process_before.value[USAGE_MINOR_FAULTS], faults, __ATOMIC_RELAXED);
}

uint64_t totals_update_own(struct thread *thread, bool final)
{
    struct format_usage usage = {};
    totals_disown_faults(thread, store_faults);
    store_faults = 0;
    if (apart_waits) {
        thread->before.value[USAGE_VOLUNTARY_SWITCHES] += apart_waits;
        thread->ours.value[USAGE_VOLUNTARY_SWITCHES] += apart_waits;
        __atomic_fetch_add(&process_before.value[USAGE_VOLUNTARY_SWITCHES], apart_waits,
                           __ATOMIC_RELAXED);
        apart_waits = 0;
    }
    store_thread(thread, &usage, usage_of_this_thread(&usage), final);
    sys_call(SYS_prctl, PR_GET_NAME, thread->record->name);
    return usage.value[USAGE_CPU_NS];
}

void totals_read_other(struct thread *thread, bool final)
{
    struct reading *reading = &thread->reading;
    uint64_t cpu = 0;
    bool has_slept = !final && reading->result == USAGE_READ_ALL &&
                     clock_cpu(clock_of_thread(thread->tid), &cpu) &&
                     cpu == reading->usage.value[USAGE_CPU_NS];
    if (has_slept)
        return;
    *reading = (struct reading){};
    reading->result = usage_of_thread(thread->tid, &reading->usage, reading->name);
}

void totals_update_other(struct thread *thread, bool final)
{
    const struct reading *reading = &thread->reading;
    if (reading->name[0])
        memcpy(thread->record->name, reading->name, sizeof reading->name);
    store_thread(thread, &reading->usage, reading->result, final);
}

void totals_set_process_base(const struct format_usage *before)
{
    apart_take_usage(&process_before);
    process_before = *before;
    process_readers = 0;
    process_due = 0;
}

struct format_usage totals_process_base(void)
{
    return process_before;
}

void totals_read_process(void)
{
    struct format_usage usage = {};
    sys_await_zero(&process_readers);
    if (atomic_exchange(&process_readers, 1))
        return;
    apart_take_usage(&process_before);
    usage_of_process(&usage);
    store_usage(&store_header->usage, &usage, &process_before);
    process_readers = 0;
}

void totals_restart_process(void)
{
    for (int field = 0; field < USAGE_FIELDS; field++)
        __atomic_fetch_add(&process_before.value[field], store_header->usage.value[field],
                           __ATOMIC_RELAXED);
    process_due = 0;
}

void totals_mark_updated(void)
{
    /* Release: a reader that sees the new time finds the totals of that time. */
    __atomic_store_n(&store_header->updated, store_now(), __ATOMIC_RELEASE);
}

void totals_update_process(void)
{
    totals_read_process();
    totals_mark_updated();
}

void totals_disown_this_thread(struct format_usage *disowned)
{
    struct format_usage usage = *disowned;
    usage_of_this_thread(&usage);
    for (int field = 0; field < USAGE_FIELDS; field++)
        __atomic_fetch_add(&process_before.value[field],
                           usage.value[field] - disowned->value[field], __ATOMIC_RELAXED);
    *disowned = usage;
}

static void add_snapshot(struct thread *thread, uint64_t now)
{
    struct format_snapshot snapshot = {.time = now, .usage = thread->record->usage};
    struct piece pieces[] = {
        {&snapshot, sizeof snapshot},
        {thread_cells(thread), plan.counters.cells * sizeof(struct format_cell)}};
    thread->snapshot_time = now;
    if (thread->is_stored && !plan.paused)
        stream_add_record(&thread->stream, RECORD_SNAPSHOT, pieces, COUNT_OF(pieces));
}

uint64_t totals_update_if_due(struct thread *thread, uint64_t now)
{
    if (thread->signals_taken > 1 && now - thread->own_update < UPDATE_INTERVAL)
        return 0;
    thread->own_update = now;
    uint64_t cpu = totals_update_own(thread, false);
    if (now >= thread->snapshot_time + SNAPSHOT_INTERVAL)
        add_snapshot(thread, now);
    uint64_t due = process_due;
    if (now >= due && atomic_compare_exchange_strong(&process_due, &due, now + UPDATE_INTERVAL)) {
        uint64_t start = store_now();
        totals_read_process(); /* the kernel visits every thread */
        if (!plan.has_intervals)
            totals_mark_updated();
        uint64_t rest = minus_or_zero(store_now(), start) * PROCESS_UPDATE_SHARE;
        process_due = now + MIN(MAX(UPDATE_INTERVAL, rest), NS_PER_SECOND);
    }
    return cpu;
}
