/* Reads and checks the settings for a command, and hands them on to the shim. */
#ifndef PMUSHIM_REPORT_CMD_SETUP_H
#define PMUSHIM_REPORT_CMD_SETUP_H

#include <glob.h>

#include "config/events/event.h"
#include "report/cmd/setting_flags.h"

/* Too large for a stack; it must start zeroed. */
struct setup {
    struct flags flags;
    struct settings settings;
    struct event_list counted, sampled;
};

/* Loads the settings for a program, under setup->flags. These print any mistake and return false.
 */
bool setup_load(struct setup *setup, const char *program);
bool setup_events(struct setup *setup);

/* Finds the shim, or returns false. */
bool shim_find(char path[PATH_MAX]);

/* Puts the shim and the settings in our environment, for the children to come. */
bool setup_export(const struct setup *setup);

/* Names a new run for a command, unless keep is set and the user named it, and exports the name. */
void setup_name_run(struct setup *setup, const char *command, bool keep);

/* Finds the folders that stand in for a run's, of every user that it ran as. Call globfree. */
void setup_find_fallbacks(const struct setup *setup, glob_t *found);

/* $TMPDIR, or /tmp. */
const char *temporary_folder(void);

#endif
