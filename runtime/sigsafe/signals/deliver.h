/* Runs a handler of the host's from within one of ours, as the kernel would have run it.
 * trampoline is where our handler returns to. These may return through the signal frame instead.
 * Every signal is blocked on entry, so that the kernel piles no further frames on our stack. */
#ifndef PMUSHIM_SIGNALS_DELIVER_H
#define PMUSHIM_SIGNALS_DELIVER_H

#include <ucontext.h>

#include "runtime/sigsafe/kernel/signal_set.h"

/* For a signal that the kernel delivered with the host's own flags. */
void signal_deliver(const struct signal_action *action, int signal, siginfo_t *info,
                    ucontext_t *context, void *trampoline);

/* For a signal that the kernel delivered under our action rather than the host's. */
void signal_deliver_late(const struct signal_action *action, siginfo_t *info, ucontext_t *context,
                         void *trampoline);

/* For libc's own handler of the spare signal. It may cancel the thread, and so never return. */
void signal_deliver_to_libc(signal_handler *handler, siginfo_t *info, ucontext_t *context);

#endif
