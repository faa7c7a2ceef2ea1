/* Warnings on stderr, for output that has no place for the text report's coverage lines. */
#ifndef PMUSHIM_REPORT_CMD_OMISSIONS_H
#define PMUSHIM_REPORT_CMD_OMISSIONS_H

#include "report/model/model.h"

/* Unfinished processes and dropped samples. */
void omissions_warn_of_losses(const struct model *model);

/* For output that holds only samples: that there are none, or that much CPU time has none. */
void omissions_warn_of_unsampled(const struct model *model);

#endif
