/* A signal of the host's that arrives together with one of ours, or while we handle one.
 *
 * Ours waits for the end of a system call, so it comes along whenever the host's own signal ends
 * that call, and the kernel delivers ours first. If our handler blocked the host's signal, the
 * kernel would pass it to another thread and restart the call; the host would never be woken. So it
 * is let in, put aside, and delivered when our handler is done, as if it had come first. */
#ifndef PMUSHIM_SIGNALS_OVERLAP_H
#define PMUSHIM_SIGNALS_OVERLAP_H

#include <ucontext.h>

#include "runtime/sigsafe/kernel/signal_set.h"

/* Notes that this signal's handler calls overlap_put_aside. Returns whether that is news. */
bool overlap_admit(int signal);

/* The mask for our handler. */
signal_set overlap_handler_mask(void);

/* If context is our handler's, keeps the signal for later and returns true. */
bool overlap_put_aside(const struct signal_action *action, const siginfo_t *info,
                       ucontext_t *context);

/* From our handler: blocks every signal, and returns whether one was put aside. */
bool overlap_take(struct signal_action *action, siginfo_t *info);

/* The kernel has restarted the interrupted system call, as our action says. Undoes that if the
 * host's action says otherwise. */
void overlap_interrupt_call(const struct signal_action *action, ucontext_t *context);

/* io_uring alone raises our signal inside its wait, which then fails with EINTR. If no signal of
 * the host's had a part in that, makes the call again. */
void overlap_repeat_ring_wait(ucontext_t *context);

#endif
