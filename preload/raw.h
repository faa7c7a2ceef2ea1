/* The hooks' side of syscall(): each takes that call's arguments, and returns as it does. */
#ifndef PMUSHIM_PRELOAD_RAW_H
#define PMUSHIM_PRELOAD_RAW_H

#include "preload/next.h"
#include "runtime/sigsafe/kernel/sys.h"

/* Makes the call as the host wrote it, or as a hook rewrote it. */
long raw_pass(const struct sys_request *call);

long raw_sigaction(const struct sys_request *call);
long raw_sigprocmask(const struct sys_request *call);
long raw_sigaltstack(const struct sys_request *call);
long raw_sigtimedwait(const struct sys_request *call);
long raw_masked_wait(const struct sys_request *call);
long raw_close(const struct sys_request *call);
long raw_close_range(const struct sys_request *call);
long raw_dup(const struct sys_request *call);
long raw_exec(const struct sys_request *call);
long raw_fork(const struct sys_request *call);
long raw_exit(const struct sys_request *call);
long raw_prctl(const struct sys_request *call);
long raw_seccomp(const struct sys_request *call);
long raw_confine(const struct sys_request *call);
long raw_capset(const struct sys_request *call);

#endif
