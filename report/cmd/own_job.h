/* The tool's own place in a job, when a launcher has started one copy of it for each rank. */
#ifndef PMUSHIM_REPORT_CMD_OWN_JOB_H
#define PMUSHIM_REPORT_CMD_OWN_JOB_H

#include "config/job.h"

const struct job_member *own_job(void);

#endif
