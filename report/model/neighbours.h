/* The functions that call one function, and those that it calls. */
#ifndef PMUSHIM_REPORT_MODEL_NEIGHBOURS_H
#define PMUSHIM_REPORT_MODEL_NEIGHBOURS_H

#include "report/model/calls.h"

/* For each function, the weight of the stacks in which it is right beside the chosen one. A stack
 * counts once, however it recurses. */
struct neighbours {
    uint64_t *callers, *callees;
};

void neighbours_find(struct neighbours *neighbours, const struct model *model,
                     const struct call_tree *tree, uint32_t function, uint32_t event);
void neighbours_free(struct neighbours *neighbours);

#endif
