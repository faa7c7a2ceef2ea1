#include "report/model/metrics.h"

#include <math.h>

void metrics_open(struct metrics *metrics, const struct model *model, const struct count *counts,
                  uint64_t elapsed)
{
    size_t count = model->counters.count;
    struct metric_count *named = memory_zeroed(count + 1, sizeof *named);

    metrics->formulas = memory_zeroed(1, 1);
    VEC_EACH (formula, &model->metrics) {
        char *before = metrics->formulas;
        metrics->formulas = memory_printf("%s%s%s", before, *before ? ";" : "", *formula);
        free(before);
    }
    metrics->labels = memory_zeroed(count, sizeof *metrics->labels);
    for (size_t i = 0; i < count; i++) {
        const struct counter *counter = &model->counters.at[i];
        named[i].name = count_label(counter, &counts[i], metrics->labels[i]);
        named[i].value = counts[i].counted && !counts[i].missing
                             ? (double)counts[i].value * counter->scale
                             : NAN;
    }
    named[count] = (struct metric_count){"duration_time", (double)elapsed};
    metrics->count = metrics_compute(metrics->formulas, named, count + 1, metrics->at, METRICS_MAX);
    free(named);
}

void metrics_of_run(struct metrics *metrics, const struct model *model)
{
    struct count *totals = memory_zeroed(model->counters.count, sizeof *totals);

    for (size_t i = 0; i < model->counters.count; i++)
        totals[i] = count_total(model, &model->counters.at[i]);
    metrics_open(metrics, model, totals, model->elapsed);
    free(totals);
}

void metrics_close(struct metrics *metrics)
{
    free(metrics->formulas);
    free(metrics->labels);
}
