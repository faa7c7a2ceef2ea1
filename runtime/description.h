/* Writes stream 0 of a profile, which says what the process is and what was measured. */
#ifndef PMUSHIM_RUNTIME_DESCRIPTION_H
#define PMUSHIM_RUNTIME_DESCRIPTION_H

#include "include/format.h"
#include "include/settings.h"

/* A problem_sink's function. Keeps a line for description_store and for the user. */
void description_add_problem(void *unused, const char *line);

/* The kept lines, each ending in NUL, up to an empty one. */
const char *description_problems(void);

/* Describes the process in its new profile. Safe in the child of a fork. */
void description_store(const struct settings *settings);

/* Adds a problem to a profile that is already described. */
void description_store_problem(const char *line);

#endif
