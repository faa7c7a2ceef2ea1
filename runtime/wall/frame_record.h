/* The kernel does not tell a blocked thread's frame pointer. Where no callee has saved it, the
 * frame record that it points to must be found on the stack, among the stale ones of earlier calls.
 */
#ifndef PMUSHIM_WALL_FRAME_RECORD_H
#define PMUSHIM_WALL_FRAME_RECORD_H

#include "runtime/sigsafe/common.h"

struct frame_search {
    uintptr_t function; /* where it starts, or 0 */
    uintptr_t lowest;   /* all below this is the function's variables */
    bool is_near;       /* the record is just above that, as the frame's size is fixed */
};

struct frame_search frame_search_begin(uintptr_t pc, uintptr_t sp);

enum likeness {
    RECORD_UNLIKE,
    RECORD_POSSIBLE, /* if there is no better, and it leads to the root */
    RECORD_LIKELY,   /* if it leads to the root */
    RECORD_CERTAIN,
};

/* Whether the two words at an address are the function's saved frame pointer and return address. */
enum likeness frame_search_weigh(const struct frame_search *search, uintptr_t address,
                                 const uintptr_t words[2]);

/* Whether the unwind tables say that this frame has no caller. */
bool frame_is_root(uintptr_t frame);

/* A frame for the function that was called just before a return address, or a mark. */
uintptr_t frame_callee(uintptr_t return_address);

#endif
