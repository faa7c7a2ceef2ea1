#include "report/cmd/omissions.h"

#include "config/cause.h"
#include "report/render/figure.h"
#include "report/util/text.h"

/* Starting a process and a tick or two of rounding always go unsampled. */
enum { USUAL_UNSAMPLED_NS = 20000000, USUAL_UNSAMPLED_PERCENT = 10 };

void omissions_warn_of_losses(const struct model *model)
{
    if (model->coverage.unfinished)
        text_warn("%zu process%s did not finish; the text report says which",
                  model->coverage.unfinished, text_plural(model->coverage.unfinished, "es"));
    for (unsigned drop = 0; drop < DROP_SLOTS; drop++)
        if (model->coverage.drops[drop])
            text_warn("%s are missing: %s", drop == DROP_REGION ? "regions" : "samples",
                      drop_text(drop));
}

void omissions_warn_of_unsampled(const struct model *model)
{
    const struct coverage *coverage = &model->coverage;
    double percent = figure_percent(coverage->sampled_ns, coverage->used_ns);

    if (!coverage->samples)
        text_warn("there are no samples; the text report says why");
    else if (model->cpu_event != NO_INDEX && !filter_splits_threads(&model->filter) &&
             coverage->used_ns > coverage->sampled_ns + USUAL_UNSAMPLED_NS &&
             percent < 100 - USUAL_UNSAMPLED_PERCENT)
        text_warn("the samples cover %.0f%% of the CPU time; the text report shows the rest",
                  percent);
}
