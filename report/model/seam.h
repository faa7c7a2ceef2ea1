/* Joins the totals of a thread that lives through several windows, each of which counts from zero.
 */
#ifndef PMUSHIM_REPORT_MODEL_SEAM_H
#define PMUSHIM_REPORT_MODEL_SEAM_H

#include "report/model/model.h"

/* For one walk of one process. All zeroes is an empty one. */
struct seams {
    struct map places; /* by tid and kind */
    VEC(struct seam) list;
    size_t current;
};

/* Remembers a thread that was given this index. */
void seams_begin(struct seams *seams, const struct thread *thread, uint32_t index);

/* If thread goes on from an earlier window, adds that one's totals to it and returns its index;
 * else returns NO_INDEX. Its cells then last until the next call. */
uint32_t seams_continue(struct seams *seams, struct thread *thread);

/* The same for a snapshot of the thread that was last given to one of those. */
void seams_shift(struct seams *seams, struct record *snapshot);

void seams_free(struct seams *seams);

void usage_add(struct format_usage *sum, const struct format_usage *more);

#endif
