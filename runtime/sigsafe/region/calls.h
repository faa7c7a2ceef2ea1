/* What pmushim.h calls. The host may call these at any time, also from a signal handler. */
#ifndef PMUSHIM_REGION_CALLS_H
#define PMUSHIM_REGION_CALLS_H

#include <stddef.h>

/* Returns the call's level, or 0 if it was left out. */
size_t region_begin(const char *name);
void region_end(const char *name);

/* Ends the call that returned this level. */
void region_leave(size_t level);

void region_set_paused(int paused);

#endif
