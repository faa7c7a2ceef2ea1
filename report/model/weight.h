/* What samples put on a function, a line or the like. */
#ifndef PMUSHIM_REPORT_MODEL_WEIGHT_H
#define PMUSHIM_REPORT_MODEL_WEIGHT_H

#include <stdint.h>

struct weight {
    uint64_t self, total;
    uint64_t samples; /* of self */
};

static inline void weight_add(struct weight *sum, const struct weight *part)
{
    sum->self += part->self;
    sum->total += part->total;
    sum->samples += part->samples;
}

#endif
