/* Keeps the names of a run's functions beside its profiles, for when the program has been rebuilt.
 */
#ifndef PMUSHIM_REPORT_CMD_KEEP_NAMES_H
#define PMUSHIM_REPORT_CMD_KEEP_NAMES_H

/* Says nothing: a run without them loses only what a rebuild would have taken anyway. */
void keep_names(const char *run_folder);

#endif
