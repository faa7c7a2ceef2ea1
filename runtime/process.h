/* The life of a measured process image: its start, its forks, and its end by exit or exec. */
#ifndef PMUSHIM_RUNTIME_PROCESS_H
#define PMUSHIM_RUNTIME_PROCESS_H

#include "include/format.h"

/* Starts measuring, once. The constructor calls it, unless the host starts a thread before that. */
void process_start(void);

/* What must wait for the constructor, by when libc is ready. */
void process_finish_start(void);

bool process_is_measured(void);

/* Whether the settings leave this program out. It still hands the run on to those that it starts.
 */
bool process_is_passed_over(void);

/* Whether this is the measured process itself, rather than a child of vfork in its memory. */
bool process_is_ours(void);

bool process_is_first(void);

/* Stores the final totals. An exec that fails takes them back with process_resume.
 * Signals must be blocked for the first. */
void process_end(enum ending ending);
void process_resume(void);

/* For every way to exit; and for one that then did not happen. */
void process_exit(void);
void process_cancel_exit(void);

/* Registers the fork handlers, once. Ours must be the first, so that in a child they run before any
 * of the host's. */
void process_watch_forks(void);

/* While set, a child that this thread forks will only exec, and so is left alone. */
void process_set_spawning(bool spawning);

/* The fork handlers. Calls that bypass libc's list, such as _Fork and clone, must run them too. */
void process_before_fork(void);
void process_after_fork_in_parent(void);
void process_after_fork_in_child(void);

/* Call before the host changes its user, its root or its namespaces. */
void process_before_confinement(void);

/* Call after the host has closed a library. */
void process_after_unload(void);

#endif
