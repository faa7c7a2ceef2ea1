/* The metrics that a run's counters allow. */
#ifndef PMUSHIM_REPORT_MODEL_METRICS_H
#define PMUSHIM_REPORT_MODEL_METRICS_H

#include "config/metric.h"
#include "report/model/count.h"

enum { METRICS_MAX = 128 };

struct metrics {
    struct metric_value at[METRICS_MAX]; /* beside is the index of a counter, or their number */
    size_t count;
    char *formulas;
    char (*labels)[COUNT_LABEL_SIZE];
};

/* counts has one count for each of the model's counters, over elapsed nanoseconds. */
void metrics_open(struct metrics *metrics, const struct model *model, const struct count *counts,
                  uint64_t elapsed);
void metrics_of_run(struct metrics *metrics, const struct model *model);
void metrics_close(struct metrics *metrics);

#endif
