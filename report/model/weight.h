/* Sums of a call tree's weights. */
#ifndef PMUSHIM_REPORT_MODEL_WEIGHT_H
#define PMUSHIM_REPORT_MODEL_WEIGHT_H

#include "report/model/calls.h"

static inline void weight_add(struct weight *sum, const struct weight *part)
{
    sum->self += part->self;
    sum->total += part->total;
    sum->samples += part->samples;
}

#endif
