/* Every way to wait for a signal, or to wait under another mask. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "preload/raw.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/mask.h"

EXPORT int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                       const sigset_t *mask, size_t size);

EXPORT int __sigpause(int signal_or_mask, int is_signal);
EXPORT int __xpg_sigpause(int signal);
EXPORT int bsd_sigpause(int mask) __asm__("sigpause");

DECLARE_NEXT(sigsuspend);
DECLARE_NEXT(ppoll);
DECLARE_NEXT(__ppoll_chk);
DECLARE_NEXT(pselect);
DECLARE_NEXT(epoll_pwait);
DECLARE_NEXT(epoll_pwait2);
DECLARE_NEXT(sigtimedwait);

#define UNDER_MASK(mask, call) (int)after_wait((signal_mask_begin_wait(mask), (call)))

static long after_wait(long result)
{
    signal_mask_end_wait();
    return result;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    return UNDER_MASK(mask, NEXT(sigsuspend)(mask));
}

EXPORT int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                 const sigset_t *mask)
{
    return UNDER_MASK(mask, NEXT(ppoll)(fds, count, timeout, mask));
}

int __ppoll_chk(struct pollfd *fds, nfds_t count, const struct timespec *timeout,
                const sigset_t *mask, size_t size)
{
    return UNDER_MASK(mask, NEXT(__ppoll_chk)(fds, count, timeout, mask, size));
}

EXPORT int pselect(int count, fd_set *read, fd_set *write, fd_set *except,
                   const struct timespec *timeout, const sigset_t *mask)
{
    return UNDER_MASK(mask, NEXT(pselect)(count, read, write, except, timeout, mask));
}

EXPORT int epoll_pwait(int fd, struct epoll_event *events, int count, int timeout,
                       const sigset_t *mask)
{
    return UNDER_MASK(mask, NEXT(epoll_pwait)(fd, events, count, timeout, mask));
}

EXPORT int epoll_pwait2(int fd, struct epoll_event *events, int count,
                        const struct timespec *timeout, const sigset_t *mask)
{
    return UNDER_MASK(mask, NEXT(epoll_pwait2)(fd, events, count, timeout, mask));
}

long raw_masked_wait(const struct sys_request *call)
{
    size_t place = call->number == SYS_rt_sigsuspend ? 0 : call->number == SYS_ppoll ? 3 : 4;
    return UNDER_MASK((void *)call->argument[place], raw_pass(call));
}

int __sigpause(int signal_or_mask, int is_signal)
{
    sigset_t mask = {0};
    if (!is_signal)
        signal_set_store(&mask, (unsigned)signal_or_mask);
    else if (sigprocmask(SIG_BLOCK, NULL, &mask) < 0 || sigdelset(&mask, signal_or_mask) < 0)
        return -1;
    return sigsuspend(&mask);
}

int __xpg_sigpause(int signal)
{
    return __sigpause(signal, true);
}

int bsd_sigpause(int mask)
{
    return __sigpause(mask, false);
}

/* One of ours can be pending only where the host has blocked it behind libc's back. */
static int wait_for_theirs(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    siginfo_t own;
    int signal;
    info = info ? info : &own;
    do
        signal = NEXT(sigtimedwait)(set, info, timeout);
    while (signal > 0 && signal_is_ours(info));
    return signal;
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return wait_for_theirs(set, info, timeout);
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return wait_for_theirs(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *signal)
{
    int result;
    do
        result = (int)from_libc(wait_for_theirs(set, NULL, NULL));
    while (result == -EINTR);
    if (result > 0)
        *signal = result;
    return result > 0 ? 0 : -result;
}

long raw_sigtimedwait(const struct sys_request *call)
{
    siginfo_t own;
    struct sys_request with_info = *call;
    with_info.argument[1] = call->argument[1] ? call->argument[1] : (long)&own;
    long signal;
    do
        signal = raw_pass(&with_info);
    while (signal > 0 && signal_is_ours((void *)with_info.argument[1]));
    return signal;
}
