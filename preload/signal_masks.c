/* Every way to set or read the signal mask. */
#include "preload/raw.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/stack.h"
#include "runtime/sigsafe/unwind/rule_decode.h"
#include "runtime/unwinder.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

DECLARE_NEXT(pthread_sigmask);

static int by_libc(int how, const signal_set *set, signal_set *old)
{
    sigset_t wanted = {};
    sigset_t before = {};
    signal_set_store(&wanted, set ? *set : 0);
    int error = NEXT(pthread_sigmask)(how, set ? &wanted : nullptr, old ? &before : nullptr);
    if (old)
        *old = signal_set_of(&before);
    return error;
}

static int by_syscall(int how, const signal_set *set, signal_set *old)
{
    return (int)-from_libc(raw_pass(SYS_REQUEST(SYS_rt_sigprocmask, how, set, old, sizeof *set)));
}

/* Returns 0 or an errno. The kernel, not libc, is what finds a bad place for the old mask. */
static int change_mask(signal_mask_route *route, int how, const void *set, void *old)
{
    signal_set wanted = set ? signal_set_of(set) : 0;
    signal_set before = 0;
    int error = signal_mask_change(route, how, set ? &wanted : nullptr, old ? &before : nullptr);
    if (error || !old)
        return error;
    if (!signal_stack_is_ordinary(old) && memory_is_bad(old, sizeof before))
        return EFAULT;
    signal_set_store(old, before);
    return 0;
}

/* libunwind blocks signals around its locks, by either function, according to its version. */
static int change_for(const void *caller, int how, const sigset_t *set, sigset_t *old)
{
    if (rule_decode_is_active)
        return 0; /* All is blocked already, and a filter may forbid the call. */
    return unwinder_holds(caller) ? NEXT(pthread_sigmask)(how, set, old)
                                  : change_mask(by_libc, how, set, old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_for(__builtin_return_address(0), how, set, old);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return (int)to_libc(-change_for(__builtin_return_address(0), how, set, old));
}

long raw_sigprocmask(const struct sys_request *call)
{
    const void *set = (void *)call->argument[1];
    if (call->argument[3] != sizeof(signal_set) || (set && memory_is_bad(set, sizeof(signal_set))))
        return raw_pass(call);
    return to_libc(
        -change_mask(by_syscall, (int)call->argument[0], set, (void *)call->argument[2]));
}

static int change_one(int how, int signal)
{
    sigset_t set = {};
    return sigaddset(&set, signal) < 0 ? -1
                                       : (int)to_libc(-change_mask(by_libc, how, &set, nullptr));
}

EXPORT int sighold(int signal)
{
    return change_one(SIG_BLOCK, signal);
}

EXPORT int sigrelse(int signal)
{
    return change_one(SIG_UNBLOCK, signal);
}

/* BSD's masks are ints. */
static int change_first_32(int how, int mask)
{
    signal_set set = (unsigned)mask;
    signal_set old = 0;
    return to_libc(-signal_mask_change(by_libc, how, &set, &old)) < 0 ? -1 : (int)old;
}

EXPORT int sigblock(int mask)
{
    return change_first_32(SIG_BLOCK, mask);
}

EXPORT int sigsetmask(int mask)
{
    return change_first_32(SIG_SETMASK, mask);
}

EXPORT int siggetmask(void)
{
    return change_first_32(SIG_BLOCK, 0);
}
