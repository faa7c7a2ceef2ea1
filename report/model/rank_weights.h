/* Sums the samples of one rank after another, each in time that grows only with its own stacks. */
#ifndef PMUSHIM_REPORT_MODEL_RANK_WEIGHTS_H
#define PMUSHIM_REPORT_MODEL_RANK_WEIGHTS_H

#include "report/model/calls.h"
#include "report/model/jobs.h"

struct rank_weights {
    const struct model *model;
    VEC(uint32_t) seen;       /* the functions of the rank last summed ... */
    struct weight *functions; /* ... and their weights, by function */

    /* The rest is its own. */
    struct call_tree tree;
    struct call_state *calls;
    VEC(uint32_t) reached;    /* calls, each after its parent */
    uint32_t *tallies, *ends; /* by process, and where each process's tallies end */
    uint64_t *gaps;           /* for each process */
};

void rank_weights_open(struct rank_weights *weights, const struct model *model);
void rank_weights_close(struct rank_weights *weights);

/* Fills seen and functions, for the model's main event. */
void rank_weights_sum(struct rank_weights *weights, const struct rank *rank);

/* Sets the rank's samples, and its times of work and in MPI. */
void rank_weights_split_time(const struct rank_weights *weights, struct rank *rank);

#endif
