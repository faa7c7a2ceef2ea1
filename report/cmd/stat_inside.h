/* The run that the shim writes for `pmushim stat`, in a temporary folder. */
#ifndef PMUSHIM_REPORT_CMD_STAT_INSIDE_H
#define PMUSHIM_REPORT_CMD_STAT_INSIDE_H

#include "report/cmd/setup.h"
#include "report/model/model.h"

/* Makes the folder and exports the settings. Says why if it returns false. */
bool inside_open(struct setup *setup);

/* Loads the run as it stands, or returns false if it has no profile. With a tick, first waits a
 * little for the shim to update the counts at that time. Call model_free either way. */
bool inside_read(const struct setup *setup, uint64_t tick, struct model *model);

/* Removes the current run, wherever its processes wrote it. */
void inside_forget_run(const struct setup *setup);

void inside_close(const struct setup *setup);

#endif
