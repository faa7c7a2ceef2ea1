/* A thread's clock and counters, as a row of words that only ever rise, read as cheaply as can be.
 * Only that thread may call these, with no lock and no signals blocked. */
#ifndef PMUSHIM_REGION_METER_H
#define PMUSHIM_REGION_METER_H

#include "runtime/sigsafe/region/direct.h"
#include "runtime/sigsafe/sample/thread.h"

enum {
    METER_TIME,
    METER_USAGE,                              /* by enum usage_field */
    METER_CELLS = METER_USAGE + USAGE_FIELDS, /* for each, its value, enabled and running */
    METER_CELL_WORDS = 3,
    METER_MAX_WORDS = METER_CELLS + METER_CELL_WORDS * FORMAT_MAX_COUNTED,
};

struct meter {
    const struct thread *thread;
    size_t count;                     /* of words */
    bool has_usage;                   /* some event needs the usage fields, and they can be read */
    uint64_t seen;                    /* when the last reading was over */
    uint64_t due;                     /* when the usage must be read again */
    uint64_t rest_until;              /* in a pause, when the kernel is next to be asked */
    uint64_t cpu, cpu_time, switches; /* at the last reading of the CPU clock */
    volatile uint64_t words[METER_MAX_WORDS];
    struct format_cell cells[FORMAT_MAX_COUNTED]; /* only their causes and flags matter */
    struct direct direct;
};

/* Starts from zero, on a thread whose counters are open. */
void meter_start(struct meter *meter, const struct thread *thread);

/* Each brings the words up to date, and leaves what it can of its own cost outside the region. */
void meter_read_at_begin(struct meter *meter);
void meter_read_at_end(struct meter *meter);

/* Raises words to totals that the kernel gave for the thread. Any thread may call these. */
void meter_take_usage(volatile uint64_t *words, const struct format_usage *usage,
                      const struct format_usage *ours);
void meter_take_cells(volatile uint64_t *words, const struct format_cell *cells);

#endif
