/* One look at one thread, which neither signals nor wakes it. Only the helper thread calls these.
 */
#ifndef PMUSHIM_WALL_LOOK_H
#define PMUSHIM_WALL_LOOK_H

#include "runtime/sigsafe/sample/thread.h"

/* What the helper keeps for one place in the roster. All zero before the first look. */
struct watch {
    uint64_t serial;
    int tid;
    uint64_t cpu;   /* its clock at the last look */
    unsigned still; /* looks in a row at which it had not run */
    int held[TASK_LASTING_FILES];
    bool is_dormant;
    bool is_gone; /* it has exited behind libc's back */
};

/* Looks, and enters what it sees in the thread's account. With thorough, a thread that has not run
 * is still asked about, as it may have been woken. Returns false if no thread has this place. */
bool look_at(struct thread *thread, struct watch *watch, bool thorough);

/* Closes the files that are held for a thread, if descriptors are getting scarce or at any rate. */
void look_let_go(struct watch *watch, bool at_any_rate);

/* For a new helper, which has none of the last one's descriptors. */
void look_begin(void);

#endif
