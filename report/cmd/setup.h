/* Reads and checks the settings for a command, and hands them on to the shim. */
#ifndef PMUSHIM_REPORT_CMD_SETUP_H
#define PMUSHIM_REPORT_CMD_SETUP_H

#include "config/events/event.h"
#include "report/cmd/event_files.h"
#include "report/cmd/setting_flags.h"
#include "report/reader/folder.h"

struct setup {
    struct flags flags;
    struct settings settings;
    struct event_list counted, sampled;
    struct event_files files;
};

/* Parses a command line, and returns the status of run. */
int setup_run(const struct flag_syntax *syntax, int argc, char **argv,
              int (*run)(struct setup *setup));

/* Loads the settings for a program, under setup->flags. These print any mistake and return false.
 */
bool setup_load(struct setup *setup, const char *program);
bool setup_events(struct setup *setup);

/* Finds the shim, or returns false. */
bool shim_find(char path[PATH_MAX]);

/* Puts the shim and the settings in our environment, for the children to come. */
bool setup_export(const struct setup *setup);

/* Names a new run for a command, and exports the name. With keep, the user's or the job's holds. */
void setup_name_run(struct setup *setup, const char *command, bool keep);

/* Adds the folders that stand in for the run's own, of every user that it ran as. */
void setup_find_fallbacks(const struct setup *setup, struct path_list *found);

#endif
