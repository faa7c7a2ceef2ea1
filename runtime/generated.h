/* The life of a process, as far as the names of its generated code go. */
#ifndef PMUSHIM_RUNTIME_GENERATED_H
#define PMUSHIM_RUNTIME_GENERATED_H

#include "include/settings.h"

/* For each new profile of a process, a forked one too. Signals must be blocked. */
void generated_begin(const struct settings *settings);

/* Call it once, just after libc_at_exit. */
void generated_finish_start(void);

/* For each thread that the host is about to start. */
void generated_see_thread(void *routine);

/* Signals must be blocked for these. */
void generated_before_fork(void);
void generated_end(void);

#endif
