/* Tells a parallel program's work from its waiting, which uses the CPU just the same. */
#ifndef PMUSHIM_REPORT_MODEL_ACTIVITY_H
#define PMUSHIM_REPORT_MODEL_ACTIVITY_H

#include "report/model/model.h"

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_OPENMP,  /* in its runtime, not in a parallel region that it runs */
    ACTIVITY_CALLERS, /* libc and the kernel do whatever their caller is doing */
};

/* Returns an enum activity for each function, for free(). */
uint8_t *activities_find(const struct model *model);

/* What a stack is doing, given what its caller is and what its innermost function does. */
static inline enum activity activity_within(enum activity caller, enum activity function)
{
    return caller == ACTIVITY_MPI || function == ACTIVITY_CALLERS ? caller : function;
}

#endif
