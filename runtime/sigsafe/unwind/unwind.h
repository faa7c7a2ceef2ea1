/* Walks a stack by cached rules. It reads only memory that is known, or found, to be readable. */
#ifndef PMUSHIM_UNWIND_UNWIND_H
#define PMUSHIM_UNWIND_UNWIND_H

#include <ucontext.h>

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/memory.h"

/* For the stack of another thread, which is read only through a copy of a part of it. */
struct unwind_copy {
    void (*fetch)(struct unwind_copy *copy, uintptr_t address); /* makes held begin there */
    struct range held;
    uintptr_t shift;       /* from an address that is held to its copy */
    bool starts_at_record; /* the first step follows the frame pointer */
    uintptr_t pc, sp, fp;  /* left by the walk: the frame at which it stopped */
};

/* Copies of what a guess reads outside the thread's stack. It is not on the handler's stack, where
 * it would cost every thread two more pages. */
struct unwind_spare {
    uintptr_t context[ARCH_REGISTERS + 3]; /* the part of one that a walk reads */
    char blocks[2 * MEMORY_BLOCK];
};

struct unwind_request {
    const mcontext_t *context;
    struct range stack; /* the thread's own, to its first frame; others are checked by the page */
    bool frame_pointers_only;
    size_t max_depth;
    struct unwind_copy *copy; /* or nullptr */
    /* Is set once the walk holds off unloading, which the caller releases when it has stored the
     * frames. With nullptr, the caller has seen to that. */
    bool *holds_unloading;
    struct unwind_spare *spare; /* or nullptr, if no other thread unmaps anything */
};

/* Writes the frames, leaf first, and returns how many. Callers' addresses are moved back into their
 * calls. A stack that ends early gets a MARK_CUT_* as one more frame, so leave room for it. */
size_t unwind(const struct unwind_request *request, uintptr_t *frames);

/* Whether a call instruction of a loaded module ends at this address. */
bool unwind_is_return_address(uintptr_t address);

#endif
