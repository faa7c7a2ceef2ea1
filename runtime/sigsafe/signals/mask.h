/* The host's view of its signal mask. When it blocks a claimed signal we only remember that it did,
 * so that samples still arrive; it reads back what it set. */
#ifndef PMUSHIM_SIGNALS_MASK_H
#define PMUSHIM_SIGNALS_MASK_H

#include <ucontext.h>

#include "runtime/sigsafe/kernel/signal_set.h"

struct signal_view {
    signal_set hidden; /* the claimed signals that the host believes blocked */
    /* The rest of the mask at that time. If any of these is found unblocked, the mask was replaced
     * behind libc's back, as Go does, and hidden no longer holds. */
    signal_set witness;
};

/* rt_sigprocmask, by whichever route the host chose. Returns 0 or the route's own error. */
typedef int signal_mask_route(int how, const signal_set *set, signal_set *old);

int signal_mask_change(signal_mask_route *route, int how, const signal_set *set, signal_set *old);

struct signal_view signal_mask_view(void);

/* Takes on a saved view together with the real mask that was saved with it, as a new thread or a
 * jump does. Returns that mask without the claimed signals, which pass into the view. */
signal_set signal_mask_adopt(struct signal_view view, signal_set real);

/* The real mask of the code that a signal has just interrupted, which a wait may have replaced. */
signal_set signal_mask_interrupted(const ucontext_t *context);

/* Whether the host has this claimed signal blocked, in the code that it has just interrupted. */
bool signal_mask_blocks(int signal, const ucontext_t *context);

/* Blocks a signal for real, from the return of this handler until the host unblocks it. */
void signal_mask_hold(int signal, ucontext_t *context);

/* Ends the holds whose signals are no longer pending. Returns whether none is left. */
bool signal_mask_release(ucontext_t *context);

/* Around a call that waits under another mask, such as ppoll. A nullptr mask changes nothing. */
void signal_mask_begin_wait(const void *mask);
void signal_mask_end_wait(void);

/* Around a host's handler, which is shown the host's mask in its context and may change it. */
struct signal_mask_frame {
    signal_set really_blocked, waiting_mask;
    bool waiting;
};
struct signal_mask_frame signal_mask_enter_handler(signal_set also_blocked, ucontext_t *context);
void signal_mask_leave_handler(const struct signal_mask_frame *frame, ucontext_t *context);

/* How many times this thread has entered one. */
unsigned signal_mask_handlers_entered(void);

/* Blocks for real what the host believes blocked, for a child to inherit; and undoes that. */
signal_set signal_mask_reveal(void);
void signal_mask_conceal(signal_set revealed);

/* Whether this is a child of vfork. It is first given the host's masks and actions for real, and
 * from then on its calls are to pass straight through. */
bool signal_mask_is_borrower(void);

#endif
