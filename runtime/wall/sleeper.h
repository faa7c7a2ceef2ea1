/* Walks the stack of another thread of this process, which is blocked in the kernel. It may wake or
 * exit at any moment, so its memory is only ever copied, and a copy counts only if it has not run.
 * One thread at a time may call this. */
#ifndef PMUSHIM_WALL_SLEEPER_H
#define PMUSHIM_WALL_SLEEPER_H

#include "runtime/sigsafe/sample/thread.h"

struct sleeper {
    int tid;
    uint64_t cpu; /* its clock, from before the rest was read */
    uintptr_t pc, sp;
    struct range stack;
};

/* Writes frames as unwind does. Returns 0 if it ran meanwhile, or if nothing can be walked just
 * now, as while the host forks or unloads a library. */
size_t sleeper_walk(const struct sleeper *sleeper, uintptr_t *frames);

/* These bracket the host's dlclose, which must not take away tables that a walk is reading. */
void sleeper_before_unload(void);
void sleeper_after_unload(void);

void sleeper_after_fork(void);

#endif
