/* Visits single samples and snapshots, which the model does not keep: it decodes them again. */
#ifndef PMUSHIM_REPORT_MODEL_TIMELINE_H
#define PMUSHIM_REPORT_MODEL_TIMELINE_H

#include "report/model/model.h"

/* Each function may be nullptr. */
struct timeline_visitor {
    void (*sample)(void *context, const struct tally *sample, uint64_t time);
    /* totals is the thread as it stood at totals->ended: pass it to count_thread. */
    void (*snapshot)(void *context, uint32_t thread, const struct thread *totals);
    void *context;
    void (*wall_sample)(void *context, const struct tally *sample, unsigned state, uint64_t time);
    /* For the records of sched_format.h, whatever their times, which count from origin. */
    void (*sched)(void *context, uint32_t thread, const struct record *record, uint64_t origin);
};

/* Goes thread by thread, in the model's order, and through each in order of time. It visits what
 * passes the filters: the samples that the tallies sum. */
void timeline_visit(const struct model *model, const struct timeline_visitor *visitor);

#endif
