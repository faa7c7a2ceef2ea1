#include "runtime/sigsafe/sched/switches.h"

#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/sample/ring_map.h"
#include "runtime/sigsafe/sched/sched.h"
#include "runtime/sigsafe/store/store.h"

enum {
    /* Rings are locked memory, so only so many threads get one that holds 2,700 waits. */
    LARGE_RING = 128 << 10,
    LARGE_RINGS = 16,
    SMALL_RING = 16 << 10,
    BATCH = 128,
};

static int open_ring(struct ring *ring, size_t size)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
        .sample_id_all = 1,
        .context_switch = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };
    return ring_open_sized(ring, &attr, MAX(size, memory_page_size));
}

void switches_open(struct thread *thread)
{
    static const struct event dummy = {.attr.type = PERF_TYPE_SOFTWARE};
    struct ring *ring = &thread->sched.switches;
    int error = open_ring(ring, thread->stream.id <= LARGE_RINGS ? LARGE_RING : SMALL_RING);
    if (error == -ENOBUFS)
        error = open_ring(ring, 0);
    if (error)
        thread->sched.no_switches =
            (uint16_t)(error == -ENOBUFS ? CAUSE_LOCKED_MEMORY
                       : error == -EPERM ? CAUSE_SECCOMP
                                         : counter_cause(plan.sampled_list, &dummy, error));
}

void switches_close(struct thread *thread)
{
    ring_close(&thread->sched.switches);
}

static uint64_t word_of(const struct ring_record *record)
{
    if (record->type != RING_SWITCH)
        return SWITCH_LOSS;
    enum switch_kind kind = !(record->misc & PERF_RECORD_MISC_SWITCH_OUT)        ? SWITCH_IN
                            : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? SWITCH_PREEMPTED
                                                                                 : SWITCH_OUT;
    uint64_t time = minus_or_zero(record->time, store_header->start_monotonic) / NS_PER_US;
    return time << SWITCH_TIME_SHIFT | (uint16_t)(record->cpu << SWITCH_CPU_SHIFT) | kind;
}

static void store_batch(struct thread *thread, uint64_t *words, size_t count, uint64_t lost)
{
    struct format_sched *record = sched_record(thread);
    if (plan.paused) { /* A reader must not take the pause for one long wait. */
        words[0] = SWITCH_LOSS;
        count = !thread->sched.switches_paused;
        lost = 0;
    }
    thread->sched.switches_paused = plan.paused;
    struct piece piece = {words, count * sizeof *words};
    if (record && count && !stream_add_record(&thread->stream, RECORD_SWITCHES, &piece, 1))
        lost += count;
    if (record)
        record->lost_switches += lost;
}

void switches_drain(struct thread *thread)
{
    const struct ring *ring = &thread->sched.switches;
    struct ring_record record;
    uint64_t words[BATCH];
    for (size_t left = ring->words / BATCH; left && !ring_is_empty(ring); left--) {
        size_t count = 0;
        uint64_t lost = 0;
        while (count < BATCH && ring_take(ring, &record)) {
            words[count++] = word_of(&record);
            lost += record.type == RING_LOST ? record.count : 0;
        }
        store_batch(thread, words, count, lost);
    }
}
