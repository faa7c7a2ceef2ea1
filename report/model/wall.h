/* The wall-clock samples of a run, summed by state. */
#ifndef PMUSHIM_REPORT_MODEL_WALL_H
#define PMUSHIM_REPORT_MODEL_WALL_H

#include "report/model/model.h"
#include "report/model/state.h"

struct wall_times {
    uint64_t of[STATE_CLASSES];
};

struct wall_share {
    unsigned state;
    uint64_t time;
};

struct wall {
    struct wall_times total;
    struct wall_times *threads;     /* by the model's index */
    VEC(struct wall_share) blocked; /* longest first */
};

bool wall_was_sampled(const struct model *model);

/* Sums what passes the filters. */
void wall_sum(struct wall *wall, const struct model *model);
void wall_free(struct wall *wall);

static inline uint64_t wall_whole(const struct wall_times *times)
{
    return times->of[CLASS_ON_CPU] + times->of[CLASS_WAITING] + times->of[CLASS_BLOCKED];
}

#endif
