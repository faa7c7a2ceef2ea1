/* The ranks of each job side by side: how their counters and functions spread, and which of them
 * hold the others up. A rank is all its processes and threads. Needs a named model. */
#ifndef PMUSHIM_REPORT_MODEL_JOBS_H
#define PMUSHIM_REPORT_MODEL_JOBS_H

#include "report/model/count.h"

/* One figure over the ranks. All zeroes is over none. */
struct spread {
    uint64_t min, max, sum;
    uint32_t at_min, at_max; /* places among the job's ranks */
    uint32_t count;
};

enum rank_time {
    RANK_ELAPSED,
    RANK_CPU,
    RANK_WORK, /* sampled outside MPI and the waits of OpenMP */
    RANK_MPI,  /* sampled inside MPI, where a rank spins while it waits */
    RANK_TIMES
};

struct rank {
    uint32_t number;
    const char *host;
    VEC(uint32_t) processes;
    uint64_t times[RANK_TIMES];
    uint64_t samples, sampled_ns; /* of the CPU event */
    uint64_t unsampled_ns;
    struct count *counts; /* for each of the model's counters */
};

struct function_spread {
    uint32_t function;
    struct spread self, total; /* of the model's main event; a rank that lacks it counts as 0 */
};

struct straggler {
    uint32_t rank;     /* its place among the job's ranks */
    bool is_delayed;   /* it had no more work, but spent the time off the CPU */
    uint64_t lag_ns;   /* what it worked more, or waited less, than the median rank */
    uint32_t function; /* that has most of its extra self time, or NO_INDEX */
};

struct job {
    const char *name;
    uint32_t size; /* by the launcher, or 0 */
    size_t hosts;
    VEC(struct rank) ranks; /* by number; not empty */
    struct spread times[RANK_TIMES];
    uint64_t medians[RANK_TIMES]; /* of the ranks that were judged */
    size_t judged;                /* the ranks whose samples cover their CPU time */
    struct spread *counters;      /* for each of the model's; over the ranks that have it */
    VEC(struct function_spread) functions; /* by the sum of self, or of total */
    VEC(struct straggler) stragglers;      /* worst first */
};

struct job_list {
    struct job *at; /* by CPU time */
    size_t count, capacity;
};

void jobs_find(struct job_list *jobs, const struct model *model, bool by_total);
void jobs_free(struct job_list *jobs);

/* Places must rise from call to call. */
static inline void spread_add(struct spread *spread, uint32_t place, uint64_t value)
{
    if (!spread->count || value < spread->min)
        spread->min = value, spread->at_min = place;
    if (!spread->count || value > spread->max)
        spread->max = value, spread->at_max = place;
    spread->sum += value;
    spread->count++;
}

static inline uint64_t spread_mean(const struct spread *spread)
{
    return spread->count ? (spread->sum + spread->count / 2) / spread->count : 0;
}

#endif
