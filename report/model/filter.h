/* Which part of a run the model keeps. All zeroes keeps everything. */
#ifndef PMUSHIM_REPORT_MODEL_FILTER_H
#define PMUSHIM_REPORT_MODEL_FILTER_H

#include <stdint.h>

/* Each list is nullptr, or holds names and shell patterns with commas between them. */
struct filter {
    const char *pids, *tids;
    const char *comms; /* a thread's name or its process's command */
    const char *events;
    const char *regions; /* names or paths; keeps the samples in these and in those inside */
    const char *states;  /* of wall-clock samples; see state.h */
    const char *ranks;   /* numbers and ranges */
    const char *jobs, *hosts, *labels;
    const char *modules, *symbols; /* keep the stacks that have such a frame anywhere */
    uint64_t from, until;          /* nanoseconds since the run began; until 0 is the end */
    bool hide_kernel;              /* kernel time goes to the user function that called */
    bool shows_states;             /* each is the innermost frame of its sample */
    bool locations_only;           /* find what there is to name, but build no stacks */
    bool counters_only;            /* build no stacks and no tallies */
};

/* A nullptr list matches everything. */
bool filter_matches(const char *list, const char *name);
bool filter_matches_number(const char *list, uint32_t number);

static inline bool filter_has_peers(const struct filter *filter)
{
    return filter->ranks || filter->jobs || filter->hosts || filter->labels;
}

static inline bool filter_has_code(const struct filter *filter)
{
    return filter->modules || filter->symbols;
}

static inline bool filter_has_time(const struct filter *filter)
{
    return filter->from || filter->until;
}

/* Whether a thread's samples are only some of those that its totals go with. */
static inline bool filter_splits_threads(const struct filter *filter)
{
    return filter_has_time(filter) || filter->regions;
}

#endif
