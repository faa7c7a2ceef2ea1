/* How the scheduler treated a run: each thread's totals, the CPU limits, and the longest waits. */
#ifndef PMUSHIM_REPORT_MODEL_SCHEDULE_H
#define PMUSHIM_REPORT_MODEL_SCHEDULE_H

#include "report/model/spans.h"

enum schedule_column {
    COLUMN_ELAPSED,
    COLUMN_RUN,
    COLUMN_DELAY,
    COLUMN_BLOCKED,
    COLUMN_VOLUNTARY,
    COLUMN_FORCED,
    COLUMN_MIGRATIONS,
    COLUMN_LONGEST,
    SCHEDULE_COLUMNS
};

struct schedule_row {
    uint32_t thread;
    unsigned known;  /* a bit for each column */
    bool is_partial; /* delay and migrations are of only a part of its life */
    uint64_t value[SCHEDULE_COLUMNS];
};

/* A cgroup's limit, and its counts between the first and the last reading. */
struct cpu_limit {
    const char *host;
    struct format_throttling first, last; /* their times are the model's */
};

struct long_wait {
    struct thread_span span;
    uint32_t node;  /* the stack on which the wall clock saw it, or 0 */
    unsigned state; /* with a node */
};

struct schedule {
    VEC(struct schedule_row) rows; /* one for each real thread */
    struct schedule_row total;     /* a column is known if it is for any thread */
    size_t unread;                 /* threads with no delay */
    VEC(struct cpu_limit) limits;
    bool is_unlimited; /* some process found that it had no limit */

    size_t switched; /* threads that recorded their switches */
    enum cause no_switches;
    uint64_t lost_switches;
    VEC(struct long_wait) waits; /* longest first */
};

void schedule_build(struct schedule *schedule, const struct model *model, size_t most_waits);

/* Greatest first. */
void schedule_sort(struct schedule *schedule, enum schedule_column column);
void schedule_free(struct schedule *schedule);

static inline bool schedule_knows(const struct schedule_row *row, enum schedule_column column)
{
    return row->known >> column & 1;
}

#endif
