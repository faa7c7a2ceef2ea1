/* Walks the stack of another thread of this process, which is blocked in the kernel. It may wake or
 * exit at any moment, so its memory is only ever copied, and a copy counts only if it has not run.
 * One thread at a time may call this, with unloading held off. */
#ifndef PMUSHIM_WALL_SLEEPER_H
#define PMUSHIM_WALL_SLEEPER_H

#include "runtime/sigsafe/sample/thread.h"

struct sleeper {
    int tid;
    uint64_t cpu; /* its clock, from before the rest was read */
    uintptr_t pc, sp;
    uintptr_t argument; /* the first of its system call */
    struct range stack;
};

/* Writes frames as unwind does. Returns 0 if it ran meanwhile, or if nothing can be walked just
 * now, as while the host forks. */
size_t sleeper_walk(const struct sleeper *sleeper, uintptr_t *frames);

#endif
