/* Decodes the records that the kernel leaves in a perf event's ring. */
#ifndef PMUSHIM_SAMPLE_RING_H
#define PMUSHIM_SAMPLE_RING_H

#include <linux/perf_event.h>

#include "runtime/sigsafe/common.h"

enum { RING_MAX_KERNEL_FRAMES = 128, RING_MAX_CALLS = 32 };

struct ring {
    struct perf_event_mmap_page *control; /* nullptr while there is no ring */
    const uint64_t *data;
    size_t words;         /* a power of two */
    uint64_t sample_type; /* of IP, PERIOD, CALLCHAIN and BRANCH_STACK; IP is always there */
    uint64_t period;      /* unless it samples by frequency */
    uint64_t fence;       /* 0, or 1 + the place at which it seems to end */
};

enum ring_record_type { RING_SAMPLE, RING_LOST, RING_THROTTLE, RING_SWITCH };

struct ring_record {
    enum ring_record_type type;
    bool in_kernel;
    bool last; /* nothing follows it in the ring */
    uint64_t ip;
    uint64_t count; /* a sample's period, or 0 if it has none; or how many were lost */
    uint64_t time;  /* this and the next two are of a switch */
    uint32_t cpu;
    uint16_t misc;
    size_t kernel_depth, call_depth;
    uintptr_t kernel[RING_MAX_KERNEL_FRAMES]; /* leaf first */
    uintptr_t calls[RING_MAX_CALLS];          /* from the branch stack, innermost first */
};

/* While it is fenced, the ring seems to hold only the records that it held then. */
void ring_fence(struct ring *ring, bool fenced);

bool ring_is_empty(const struct ring *ring);

/* Whether the kernel may have found no room for a record. */
bool ring_is_nearly_full(const struct ring *ring);

/* Takes the next record that means something to us. Returns false when there is none. */
bool ring_take(const struct ring *ring, struct ring_record *record);

#endif
