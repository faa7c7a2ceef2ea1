/* Self and total weights, summed by any choice of keys. */
#ifndef PMUSHIM_REPORT_MODEL_TABLE_H
#define PMUSHIM_REPORT_MODEL_TABLE_H

#include "report/model/calls.h"

struct row {
    uint32_t frame, thread; /* one of those that it merges: read only what the keys name */
    uint32_t number;        /* its place before sorting, as in row_of_call */
    struct weight *weights; /* for each event; a stack counts once in total, however it recurses */
};

struct table {
    VEC(struct row) rows;
    struct call_tree tree; /* with the gaps */
    uint32_t *row_of_call; /* a row's number, or NO_INDEX where the filters leave the call out */
    struct weight *weights;
};

/* KEY_DSO | KEY_SYM gives a row for each function. The gaps are rows too. */
void table_build(struct table *table, const struct model *model, unsigned keys);
/* Heaviest first, by the first event that tells two rows apart, and then by name. */
void table_sort(struct table *table, const struct model *model, bool by_total);
void table_free(struct table *table);

static inline const struct function *table_function(const struct model *model,
                                                    const struct row *row)
{
    return &model->functions.at[model->frames.at[row->frame].function];
}

#endif
