/* The host's view of its signal actions. Its handlers are entered through ours, which keeps the
 * view of the mask right and runs each on the stack that the kernel would have chosen. */
#ifndef PMUSHIM_SIGNALS_ACTION_H
#define PMUSHIM_SIGNALS_ACTION_H

#include "runtime/sigsafe/kernel/signal_set.h"

/* rt_sigaction, by whichever route the host chose. Returns 0 or a negative errno. */
typedef long signal_action_route(int signal, const struct signal_action *action,
                                 struct signal_action *old);

long signal_action_change(signal_action_route *route, int signal,
                          const struct signal_action *action, struct signal_action *old);

/* Takes over the handlers that the host set before any signal was claimed. */
void signal_action_adopt_earlier(void);

#endif
