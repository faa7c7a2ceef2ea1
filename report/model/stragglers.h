/* Finds the ranks that the others wait for. docs/clusters.md states the rules. */
#ifndef PMUSHIM_REPORT_MODEL_STRAGGLERS_H
#define PMUSHIM_REPORT_MODEL_STRAGGLERS_H

#include "report/model/jobs.h"

/* Sets the job's judged, medians and stragglers from the times of its ranks. */
void stragglers_find(struct job *job, const struct model *model);

#endif
