/* One look at one thread, which neither signals nor wakes it. Only the helper thread calls these.
 */
#ifndef PMUSHIM_WALL_LOOK_H
#define PMUSHIM_WALL_LOOK_H

#include "runtime/sigsafe/sample/thread.h"

/* Looks, and enters what it sees in the thread's account. With thorough, a thread that has not run
 * is still asked about, as it may have been woken. Returns false if no thread has this place. */
bool look_at(struct thread *thread, bool thorough);

/* Closes the files that are held for a thread, if descriptors are getting scarce or at any rate. */
void look_let_go(struct watch *watch, bool at_any_rate);

/* For a new helper, which has none of the last one's descriptors. */
void look_begin(void);

#endif
