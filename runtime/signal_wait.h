/* sigtimedwait, with nothing of ours to show for it. */
#ifndef PMUSHIM_RUNTIME_SIGNAL_WAIT_H
#define PMUSHIM_RUNTIME_SIGNAL_WAIT_H

#include <signal.h>

/* The host's own call, which returns a signal, or -1 with errno. */
typedef int signal_wait_route(const sigset_t *set, siginfo_t *info, const struct timespec *timeout);

int signal_wait(signal_wait_route *route, const sigset_t *set, siginfo_t *info,
                const struct timespec *timeout);

#endif
