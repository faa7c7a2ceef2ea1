/* Event names from a copy of intel/perfmon or of Linux's pmu-events, for CPUs that libpfm4 does not
 * know. Only the tool reads these; the shim is handed aliases. */
#ifndef PMUSHIM_REPORT_CMD_EVENT_FILES_H
#define PMUSHIM_REPORT_CMD_EVENT_FILES_H

#include <jansson.h>

#include "include/settings.h"
#include "report/util/memory.h"

struct file_event {
    char *name, *help;
    char *spec; /* PMU/TERMS/, or nullptr if the entry needs more than its file says */
};

/* All zeroes is an empty one. */
struct event_files {
    VEC(struct file_event) events;
};

/* Reads the files that mapfile.csv lists for this CPU. Prints any mistake and returns false. */
bool event_files_load(struct event_files *files, const struct settings *settings);

/* Adds to the aliases each name that the settings use. Prints any mistake and returns false. */
bool event_files_define(const struct event_files *files, struct settings *settings);

void event_files_free(struct event_files *files);

/* Returns the spec of one entry, for free(), or nullptr. core_pmu is for an entry with no unit. */
char *event_entry_spec(const json_t *entry, const char *core_pmu);

#endif
