/* Self and total weights, summed by any choice of keys. */
#ifndef PMUSHIM_REPORT_MODEL_TABLE_H
#define PMUSHIM_REPORT_MODEL_TABLE_H

#include "report/model/calls.h"

struct row {
    uint32_t frame, thread, region; /* one of those that it merges: read only what the keys name */
    uint32_t owner;                 /* as in a call tree with the same keys */
    uint32_t number;                /* its place before sorting */
    struct weight *weights; /* for each event; a stack counts once in total, however it recurses */
};

struct table {
    VEC(struct row) rows;
    VEC(struct weight) weights;
    unsigned keys;
    uint32_t *frame_numbers; /* as calls_number_frames gives, or NO_INDEX if the filters say so */
};

/* KEY_DSO | KEY_SYM gives a row for each function. The gaps are rows too. */
void table_build(struct table *table, const struct model *model, unsigned keys);
/* A row for each group of functions, whatever the filters say. groups has a number below count for
 * each function. */
void table_build_merged(struct table *table, const struct model *model, const uint32_t *groups,
                        size_t count);
/* Heaviest first, by the first event that tells two rows apart, and then by name. */
void table_sort(struct table *table, const struct model *model, bool by_total);
void table_free(struct table *table);

static inline const struct function *table_function(const struct model *model,
                                                    const struct row *row)
{
    return &model->functions.at[model->frames.at[row->frame].function];
}

#endif
