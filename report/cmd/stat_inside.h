/* The run that the shim writes for `pmushim stat`, in a temporary folder. */
#ifndef PMUSHIM_REPORT_CMD_STAT_INSIDE_H
#define PMUSHIM_REPORT_CMD_STAT_INSIDE_H

#include "report/cmd/setup.h"
#include "report/model/model.h"

/* Makes the folder and exports the settings. Says why if it returns false. */
bool inside_open(struct setup *setup);

/* Each loads the run, or returns false if it has no profile; call model_free either way. The first
 * waits a little for the shim to update the counts of that tick. The second takes the command's
 * final usage, for what a killed process did after its last update. */
bool inside_read_live(const struct setup *setup, uint64_t tick, struct model *model);
bool inside_read_final(const struct setup *setup, const struct format_usage *whole,
                       struct model *model);

/* Removes the current run, wherever its processes wrote it. */
void inside_forget_run(const struct setup *setup);

void inside_close(const struct setup *setup);

#endif
