/* Every way to wait for a signal, or to wait under another mask. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "preload/raw.h"
#include "runtime/signal_wait.h"
#include "runtime/sigsafe/libc.h"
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
    sigset_t mask = {};
    if (!is_signal)
        signal_set_store(&mask, (unsigned)signal_or_mask);
    else if (sigprocmask(SIG_BLOCK, nullptr, &mask) < 0 || sigdelset(&mask, signal_or_mask) < 0)
        return -1;
    return sigsuspend(&mask);
}

int __xpg_sigpause(int signal)
{
    return __sigpause(signal, true);
}

int bsd_sigpause(int mask)
{
    return __sigpause(mask, libc_is_musl()); /* musl has only the newer meaning */
}

static int by_libc(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return NEXT(sigtimedwait)(set, info, timeout);
}

static int by_syscall(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return (int)raw_pass(SYS_REQUEST(SYS_rt_sigtimedwait, set, info, timeout, sizeof(signal_set)));
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return signal_wait(by_libc, set, info, timeout);
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return signal_wait(by_libc, set, info, nullptr);
}

EXPORT int sigwait(const sigset_t *set, int *signal)
{
    int result;
    do
        result = (int)from_libc(signal_wait(by_libc, set, nullptr, nullptr));
    while (result == -EINTR);
    if (result > 0)
        *signal = result;
    return result > 0 ? 0 : -result;
}

long raw_sigtimedwait(const struct sys_request *call)
{
    const long *argument = call->argument;
    if (argument[3] != sizeof(signal_set))
        return raw_pass(call);
    return signal_wait(by_syscall, (void *)argument[0], (void *)argument[1], (void *)argument[2]);
}
