/* Starts another program as the host asked: in its place, or beside it. The new program inherits
 * the host's signal state, and nothing of ours but the run. */
#ifndef PMUSHIM_RUNTIME_LAUNCH_H
#define PMUSHIM_RUNTIME_LAUNCH_H

#include "runtime/sigsafe/kernel/signal_set.h"

/* Makes the host's own call, with this environment. Its result and errno are passed back. */
typedef long launch_route(const void *call, char *const *envp);

long launch_exec(launch_route *route, const void *call, char *const *envp);
long launch_spawn(launch_route *route, const void *call, char *const *envp);

/* These bracket a call that spawns from inside libc, such as system. */
struct launch_loan {
    bool is_open;
    signal_set revealed;
};
struct launch_loan launch_begin(void);
void launch_end(struct launch_loan *loan);

#endif
