/* syscall(), which hosts use to reach past the other hooks. */
#include <stdarg.h>
#include <unistd.h>

#include "preload/raw.h"

DECLARE_NEXT(syscall);

typedef long raw_hook(const struct sys_request *call);

static raw_hook *const hooks[] = {
    [SYS_rt_sigaction] = raw_sigaction,
    [SYS_rt_sigprocmask] = raw_sigprocmask,
    [SYS_sigaltstack] = raw_sigaltstack,
    [SYS_rt_sigtimedwait] = raw_sigtimedwait,
    [SYS_rt_sigsuspend] = raw_masked_wait,
    [SYS_ppoll] = raw_masked_wait,
    [SYS_epoll_pwait] = raw_masked_wait,
    [SYS_close] = raw_close,
    [SYS_close_range] = raw_close_range,
    [SYS_dup3] = raw_dup,
    [SYS_execve] = raw_exec,
    [SYS_execveat] = raw_exec,
    [SYS_clone] = raw_fork,
    [SYS_clone3] = raw_fork,
    [SYS_exit] = raw_exit,
    [SYS_exit_group] = raw_exit,
    [SYS_prctl] = raw_prctl,
    [SYS_seccomp] = raw_seccomp,
    [SYS_capset] = raw_capset,
    [SYS_chroot] = raw_confine,
    [SYS_pivot_root] = raw_confine,
    [SYS_unshare] = raw_confine,
    [SYS_setns] = raw_confine,
    [SYS_setuid] = raw_confine,
    [SYS_setreuid] = raw_confine,
    [SYS_setresuid] = raw_confine,
    [SYS_landlock_restrict_self] = raw_confine,
#ifdef SYS_fork
    [SYS_fork] = raw_fork,
    [SYS_dup2] = raw_dup,
#endif
};

long raw_pass(const struct sys_request *call)
{
    const long *argument = call->argument;
    return NEXT(syscall)(call->number, argument[0], argument[1], argument[2], argument[3],
                         argument[4], argument[5]);
}

EXPORT long syscall(long number, ...)
{
    struct sys_request call = {.number = number};
    va_list arguments;
    va_start(arguments, number);
    for (size_t i = 0; i < COUNT_OF(call.argument); i++)
        call.argument[i] = va_arg(arguments, long);
    va_end(arguments);
    raw_hook *hook = (size_t)number < COUNT_OF(hooks) ? hooks[number] : nullptr;
    return hook ? hook(&call) : raw_pass(&call);
}
