#include "runtime/sigsafe/sample/ring.h"

enum { WORD = sizeof(uint64_t), BRANCH_WORDS = sizeof(struct perf_branch_entry) / WORD };

/* Every field is a whole word, so a record that wraps around needs no copying. */
struct cursor {
    const struct ring *ring;
    uint64_t at, end;
};

static uint64_t next_word(struct cursor *cursor)
{
    return cursor->at < cursor->end ? cursor->ring->data[cursor->at++ & (cursor->ring->words - 1)]
                                    : 0;
}

static uint64_t next_count(struct cursor *cursor, size_t words_each)
{
    uint64_t count = next_word(cursor);
    return MIN(count, (cursor->end - cursor->at) / words_each);
}

static uint64_t head_of(const struct ring *ring)
{
    if (ring->fence)
        return ring->fence - 1;
    /* Acquire: pairs with the kernel's barrier between a record and data_head. */
    return __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
}

void ring_fence(struct ring *ring, bool fenced)
{
    ring->fence = 0;
    if (fenced && ring->control)
        ring->fence = head_of(ring) + 1;
}

bool ring_is_empty(const struct ring *ring)
{
    return !ring->control || head_of(ring) == ring->control->data_tail;
}

bool ring_is_nearly_full(const struct ring *ring)
{
    return (head_of(ring) - ring->control->data_tail) / WORD > ring->words - ring->words / 8;
}

static void read_sample(struct cursor *cursor, struct ring_record *record)
{
    uint64_t type = cursor->ring->sample_type;
    record->ip = next_word(cursor);
    record->count = type & PERF_SAMPLE_PERIOD ? next_word(cursor) : 0;
    record->kernel_depth = record->call_depth = 0;
    for (uint64_t left = type & PERF_SAMPLE_CALLCHAIN ? next_count(cursor, 1) : 0; left; left--) {
        uint64_t address = next_word(cursor);
        bool in_kernel = (int64_t)address < 0 && address < (uint64_t)PERF_CONTEXT_MAX;
        if (in_kernel && record->kernel_depth < RING_MAX_KERNEL_FRAMES) {
            record->kernel[record->kernel_depth] = address - (record->kernel_depth > 0);
            record->kernel_depth++;
        }
    }
    for (uint64_t left = type & PERF_SAMPLE_BRANCH_STACK ? next_count(cursor, BRANCH_WORDS) : 0;
         left; left--) {
        uint64_t from = next_word(cursor);
        cursor->at += BRANCH_WORDS - 1;
        if ((int64_t)from > 0 && record->call_depth < RING_MAX_CALLS)
            record->calls[record->call_depth++] = from;
    }
}

static bool read_record(struct cursor *cursor, struct perf_event_header header,
                        struct ring_record *record)
{
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        record->type = RING_SAMPLE;
        record->in_kernel = (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
        read_sample(cursor, record);
        return true;
    case PERF_RECORD_LOST:
        next_word(cursor); /* the event's ID */
        [[fallthrough]];
    case PERF_RECORD_LOST_SAMPLES:
        record->type = RING_LOST;
        record->count = next_word(cursor);
        return true;
    case PERF_RECORD_SWITCH: /* its event has the time and the CPU for its sample ID */
        record->type = RING_SWITCH;
        record->misc = header.misc;
        record->time = next_word(cursor);
        record->cpu = (uint32_t)next_word(cursor);
        return true;
    case PERF_RECORD_THROTTLE:
        record->type = RING_THROTTLE;
        return true;
    default:
        return false;
    }
}

bool ring_take(const struct ring *ring, struct ring_record *record)
{
    uint64_t head = head_of(ring);
    uint64_t tail = ring->control->data_tail;
    bool taken = false;
    while (!taken && tail != head) {
        struct cursor cursor = {ring, tail / WORD, tail / WORD + 1};
        union {
            uint64_t word;
            struct perf_event_header header;
        } first = {next_word(&cursor)};
        uint64_t size = first.header.size;
        if (size == 0 || size % WORD || size > head - tail || head - tail > ring->words * WORD) {
            tail = head; /* The kernel writes no such thing: skip all that cannot be trusted. */
        } else {
            cursor.end = tail / WORD + size / WORD;
            taken = read_record(&cursor, first.header, record);
            tail += size;
        }
    }
    record->last = tail == head;
    /* Release: the kernel may reuse the space only after we have read it. */
    __atomic_store_n(&ring->control->data_tail, tail, __ATOMIC_RELEASE);
    return taken;
}
