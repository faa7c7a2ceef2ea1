/* Reads a thread's own counter groups with no lock and no signals blocked: from the processor where
 * the kernel allows that, else with one read. */
#ifndef PMUSHIM_REGION_DIRECT_H
#define PMUSHIM_REGION_DIRECT_H

#include "config/events/counter_set.h"
#include "runtime/sigsafe/common.h"

/* One for each place in a counter_set. */
struct direct_counter {
    const volatile struct perf_event_mmap_page *page; /* or nullptr */
    uint64_t value;                                   /* at the last read */
    /* For a group's leader: its last read, and how often its pages had changed by then. */
    bool is_anchored;
    uint32_t changes;
    uint64_t enabled, running, time;
};

struct direct {
    const struct counter_set *set;
    uint64_t reads; /* made of the kernel */
    bool tried_pages;
    struct direct_counter counters[FORMAT_MAX_COUNTED];
};

/* Makes the events of a list ask for what some kernels grant only on request. */
void direct_ask_for_access(struct event_list *list);

/* As counter_set_read, at the time now. Only the counted thread may call this. */
void direct_read(struct direct *direct, uint64_t now, struct format_cell *cells);

/* Whether enough reads were made to pay for direct_map_pages, which needs signals blocked. */
static inline bool direct_wants_pages(const struct direct *direct)
{
    enum { WORTH_MAPPING = 32 };
    return direct->reads >= WORTH_MAPPING && !direct->tried_pages;
}

void direct_map_pages(struct direct *direct);

/* A page keeps its counter alive, so call this before the set is closed. */
void direct_unmap_pages(struct direct *direct);

/* Begins with a set that was just opened. The child of a fork has none of its parent's pages. */
void direct_start(struct direct *direct, const struct counter_set *set);

#endif
