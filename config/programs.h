/* Picks programs by patterns of their names. */
#ifndef PMUSHIM_CONFIG_PROGRAMS_H
#define PMUSHIM_CONFIG_PROGRAMS_H

#include "config/span.h"
#include "include/settings.h"

/* A pattern with a slash is for the program's whole path; any other is for its last part. */
bool program_matches(struct span glob, const char *program);

/* Whether the programs setting lets this one be measured, by its file or by its argv[0]. */
bool settings_want_program(const struct settings *settings, const char *executable,
                           const char *command);

#endif
