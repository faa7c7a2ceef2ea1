/* All the samples of a run, in order of time. */
#ifndef PMUSHIM_REPORT_MODEL_MOMENTS_H
#define PMUSHIM_REPORT_MODEL_MOMENTS_H

#include "report/model/model.h"

struct moment {
    uint64_t time;
    struct tally sample;
};

struct moments {
    struct moment *at; /* for free() */
    size_t count, capacity;
};

/* They are thread by thread, until they are visited. */
struct moments moments_collect(const struct model *model);
void moments_visit(const struct moments *moments,
                   void (*visit)(void *context, const struct moment *moment), void *context);

#endif
