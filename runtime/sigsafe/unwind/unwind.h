/* Walks a stack by cached rules. It reads only memory that is known, or found, to be readable. */
#ifndef PMUSHIM_UNWIND_UNWIND_H
#define PMUSHIM_UNWIND_UNWIND_H

#include <ucontext.h>

#include "runtime/sigsafe/common.h"

struct unwind_request {
    const mcontext_t *context;
    struct range stack; /* the thread's own, up to its first frame; others are probed by the page */
    bool frame_pointers_only;
    size_t max_depth;
};

/* Writes the frames, leaf first, and returns how many. Callers' addresses are moved back into their
 * calls. A stack that ends early gets a MARK_CUT_* as one more frame, so leave room for it. */
size_t unwind(const struct unwind_request *request, uintptr_t *frames);

#endif
