/* Finds the run that `top` is to watch. */
#ifndef PMUSHIM_REPORT_CMD_TOP_TARGET_H
#define PMUSHIM_REPORT_CMD_TOP_TARGET_H

#include "report/cmd/input.h"

/* All zeroes is none. */
struct target {
    char *folder; /* of the run; nullptr if the usual choice stands */
    char *root;   /* of the process's files, if they are not ours; or nullptr */
    uint32_t pid; /* as the process knows itself; or 0 */
};

/* Returns a status, having said why if it is bad. */
int target_of_process(struct target *target, uint32_t pid);

/* Prefers the newest of the runs in an output folder that are still running. */
void target_in_folder(struct target *target, const char *output);

void target_free(struct target *target);

#endif
