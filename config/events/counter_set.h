/* Opens and reads the counter groups of one thread or CPU, for the shim and for the tool.
 * A signal handler may call all of this: it reaches the kernel only through counter_io. */
#ifndef PMUSHIM_CONFIG_EVENTS_COUNTER_SET_H
#define PMUSHIM_CONFIG_EVENTS_COUNTER_SET_H

#include "config/events/event.h"

/* A handle is whatever open returns; the shim's are not descriptors. Failures are negative errno:
 * -EPERM from a seccomp filter, -EMFILE for a spent budget, -EBADF for a descriptor now lost. */
struct counter_io {
    int (*open)(struct perf_event_attr *attr, int pid, int cpu, int leader);
    long (*read)(int handle, void *buffer, size_t size);
    void (*close)(int handle);
};

/* Which events get a cell, and in which. Decided once for a process, by trying each event. */
struct counter_plan {
    const struct event_list *list;
    size_t cells;
    struct format_event described[FORMAT_MAX_COUNTED]; /* ready to store, one for each event */
};

/* What it means that a counter was enabled but not running. */
enum counter_reach {
    REACH_ALL,        /* it was multiplexed */
    REACH_WITH_PARTS, /* or the thread was on another part's cores: the reader scales them as one */
    REACH_SOME_CORES, /* or on cores that the user left out: that time is no reason to scale */
};

struct counter_set {
    size_t count;
    struct {
        int handle;
        uint16_t cell;
        uint8_t members; /* of the group that it leads, itself included; 0 for a follower */
        uint8_t reach;   /* enum counter_reach */
    } open[FORMAT_MAX_COUNTED];
};

/* Opens every per-thread event of list on the calling thread into first, and plans by the outcome.
 * cells, with room for the whole list, gets each cell's first state. */
void counter_plan_make(struct counter_plan *plan, const struct event_list *list,
                       const struct counter_io *io, struct counter_set *first,
                       struct format_cell *cells);

/* Opens the planned per-thread events on pid and cpu, as perf_event_open reads those, and starts
 * them. Writes all the plan's cells: zero, or the cause. */
void counter_set_open(struct counter_set *set, const struct counter_plan *plan,
                      const struct counter_io *io, int pid, int cpu, struct format_cell *cells);

/* Opens the EVENT_MACHINE events on their CPUs; reading sums each event's CPUs into its cell. */
void counter_set_open_machine(struct counter_set *set, const struct counter_plan *plan,
                              const struct counter_io *io, struct format_cell *cells);

/* Brings the cells up to date, with one read for each group. Any thread may call this. */
void counter_set_read(const struct counter_set *set, const struct counter_io *io,
                      struct format_cell *cells);

void counter_set_close(struct counter_set *set, const struct counter_io *io);

/* Explains why perf_event_open gave this negative errno for this event. */
enum cause counter_cause(const struct event_list *list, const struct event *event, int error);

#endif
