#include "runtime/sigsafe/sample/totals.h"

#include <sys/prctl.h>

#include "runtime/sigsafe/kernel/descriptor.h"
#include "runtime/sigsafe/kernel/usage.h"
#include "runtime/sigsafe/store/store.h"

#define UPDATE_INTERVAL (20 * NS_PER_MS)
#define SNAPSHOT_INTERVAL (100 * NS_PER_MS)

enum {
    PROCESS_UPDATE_SHARE = 200
}; /* reading the process's totals may take this part of the time */

static struct format_usage process_before;
static _Atomic uint64_t process_due;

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

/* Totals never go back, though a reading may lag behind our own faults or behind another's. */
static void store_usage(struct format_usage *stored, const struct format_usage *read,
                        const struct format_usage *before)
{
    for (int field = 0; field < USAGE_FIELDS; field++) {
        uint64_t value = minus_or_zero(read->value[field], before->value[field]);
        stored->value[field] = MAX(stored->value[field], value);
    }
}

static void store_thread(struct thread *thread, const struct format_usage *usage,
                         enum usage_result result, bool final)
{
    struct format_thread *record = thread->record;
    if (result == USAGE_READ_NOTHING)
        return;
    store_usage(&record->usage, usage, &thread->before);
    counter_set_read(&thread->counters, &totals_counter_io, thread_cells(thread));
    record->updated = store_now();
    uint16_t flags = (final ? THREAD_FINAL : 0) | (result == USAGE_READ_CPU ? THREAD_CPU_ONLY : 0);
    /* Release: a reader that sees THREAD_FINAL finds the final counts. */
    __atomic_store_n(&record->flags, (record->flags & THREAD_USER_ONLY) | flags, __ATOMIC_RELEASE);
}

void totals_disown_faults(struct thread *thread, uint64_t faults)
{
    thread->before.value[USAGE_MINOR_FAULTS] += faults;
    __atomic_fetch_add(&process_before.value[USAGE_MINOR_FAULTS], faults, __ATOMIC_RELAXED);
}

uint64_t totals_update_own(struct thread *thread, bool final)
{
    struct format_usage usage = {0};
    totals_disown_faults(thread, store_faults);
    store_faults = 0;
    store_thread(thread, &usage, usage_of_this_thread(&usage), final);
    sys_call(SYS_prctl, PR_GET_NAME, thread->record->name);
    return usage.value[USAGE_CPU_NS];
}

void totals_update_other(struct thread *thread, bool final)
{
    struct format_usage usage = {0};
    store_thread(thread, &usage, usage_of_thread(thread->tid, &usage, thread->record->name), final);
}

void totals_set_process_base(const struct format_usage *before)
{
    process_before = *before;
    process_due = 0;
}

struct format_usage totals_process_base(void)
{
    return process_before;
}

void totals_read_process(void)
{
    struct format_usage usage = {0};
    usage_of_process(&usage);
    store_usage(&store_header->usage, &usage, &process_before);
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
    if (thread->is_stored)
        stream_add_record(&thread->stream, RECORD_SNAPSHOT, pieces, COUNT_OF(pieces));
}

uint64_t totals_update_if_due(struct thread *thread, uint64_t now)
{
    if (thread->signals_taken > 1 && now < thread->record->updated + UPDATE_INTERVAL)
        return 0;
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
