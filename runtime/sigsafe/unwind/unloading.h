/* A thread's own frames keep their libraries loaded. Those of another thread, those of the past and
 * those that are guessed do not: so nobody looks them up while the host unloads one. */
#ifndef PMUSHIM_UNWIND_UNLOADING_H
#define PMUSHIM_UNWIND_UNLOADING_H

/* These bracket the host's dlclose. */
void unloading_begin(void);
void unloading_end(void);

/* Keeps any from beginning until the release. Returns false, with nothing held, during one. */
bool unloading_hold_off(void);
void unloading_release(void);

void unloading_after_fork(void);

#endif
