/* The totals of the regions as a tree of rows, for the run or for each thread. Needs no names. */
#ifndef PMUSHIM_REPORT_MODEL_REGION_TABLE_H
#define PMUSHIM_REPORT_MODEL_REGION_TABLE_H

#include "report/model/count.h"

/* All but self include the regions inside. */
struct region_row {
    uint32_t region;
    uint32_t thread;  /* NO_INDEX in a table of the run */
    uint32_t depth;   /* 0 where the table has no row around it */
    uint32_t threads; /* that entered it */
    uint32_t open;    /* those that were still in it when they ended, or were last heard of */
    uint64_t calls;
    uint64_t elapsed, self;   /* summed over the threads */
    uint64_t samples, weight; /* of model_main_event */
    struct count *counts;     /* for each of the model's counters */
};

/* By thread, and then depth first; of neighbours, the one that took longest comes first. */
struct region_table {
    VEC(struct region_row) rows;
    struct count *counts;
};

void region_table_build(struct region_table *table, const struct model *model, bool per_thread);
void region_table_free(struct region_table *table);

/* Whether a region can have a count of this: not one of the whole machine, nor the duration. */
bool region_has_counter(const struct counter *counter);

#endif
