/* Every way to set a signal's action. Inside libc the old ones bypass sigaction, so each is spelt
 * out. */
#include "preload/raw.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/signals/action.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/stack.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

DECLARE_NEXT(raise);
DECLARE_NEXT(sigaction);
DECLARE_NEXT(sigaltstack);

static _Atomic signal_set interrupting; /* by siginterrupt */

static struct signal_action from_struct(const struct sigaction *action)
{
    return (struct signal_action){.handler = action->sa_sigaction,
                                  .flags = (unsigned)action->sa_flags,
                                  .restorer = action->sa_restorer,
                                  .mask = signal_set_of(&action->sa_mask)};
}

static struct sigaction to_struct(const struct signal_action *action)
{
    struct sigaction result = {.sa_sigaction = action->handler,
                               .sa_flags = (int)action->flags,
                               .sa_restorer = action->restorer};
    signal_set_store(&result.sa_mask, action->mask);
    return result;
}

static long by_libc(int signal, const struct signal_action *action, struct signal_action *old)
{
    struct sigaction wanted = action ? to_struct(action) : (struct sigaction){};
    struct sigaction before = {};
    long result =
        from_libc(NEXT(sigaction)(signal, action ? &wanted : nullptr, old ? &before : nullptr));
    if (old)
        *old = from_struct(&before);
    return result;
}

static int change_action(int signal, const struct sigaction *action, struct sigaction *old)
{
    struct signal_action wanted = action ? from_struct(action) : (struct signal_action){};
    struct signal_action before = {};
    if (ARCH_RESTORER_FLAG) { /* as libc would add, and show when asked */
        wanted.flags |= ARCH_RESTORER_FLAG;
        wanted.restorer = ARCH_RESTORER;
    }
    long result =
        signal_action_change(by_libc, signal, action ? &wanted : nullptr, old ? &before : nullptr);
    if (result == 0 && old)
        *old = to_struct(&before);
    return (int)to_libc(result);
}

EXPORT int sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    return change_action(signal, action, old);
}
EXPORT_ALIAS(__sigaction, sigaction);

static bool is_signal(int signal)
{
    return signal >= 1 && signal <= SIGNAL_LAST;
}

static sighandler_t set_handler(int signal, sighandler_t handler, int flags, bool masks_itself)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    struct sigaction old = {};
    if (handler == SIG_ERR || !is_signal(signal)) {
        errno = EINVAL;
        return SIG_ERR;
    }
    signal_set_store(&action.sa_mask, masks_itself ? SIGNAL_BIT(signal) : 0);
    return change_action(signal, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORT sighandler_t signal(int signal, sighandler_t handler)
{
    if (libc_is_musl())
        return set_handler(signal, handler, SA_RESTART, false);
    bool interrupts = is_signal(signal) && interrupting & SIGNAL_BIT(signal);
    return set_handler(signal, handler, interrupts ? 0 : SA_RESTART, true);
}
EXPORT_ALIAS(bsd_signal, signal);
EXPORT_ALIAS(ssignal, signal);

EXPORT sighandler_t sysv_signal(int signal, sighandler_t handler)
{
    return set_handler(signal, handler, (int)(SA_RESETHAND | SA_NODEFER), false);
}
EXPORT_ALIAS(__sysv_signal, sysv_signal);

EXPORT int sigignore(int signal)
{
    return set_handler(signal, SIG_IGN, 0, false) == SIG_ERR ? -1 : 0;
}

EXPORT sighandler_t sigset(int signal, sighandler_t handler)
{
    sigset_t set = {};
    sigset_t before;
    struct sigaction old = {};
    if (sigaddset(&set, signal) < 0 || change_action(signal, nullptr, &old) < 0 ||
        (handler != SIG_HOLD && set_handler(signal, handler, 0, false) == SIG_ERR) ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &before) < 0)
        return SIG_ERR;
    return sigismember(&before, signal) ? SIG_HOLD : old.sa_handler;
}

EXPORT int siginterrupt(int signal, int interrupts)
{
    struct sigaction action = {};
    if (change_action(signal, nullptr, &action) < 0)
        return -1;
    if (interrupts) {
        interrupting |= SIGNAL_BIT(signal);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~SIGNAL_BIT(signal);
        action.sa_flags |= SA_RESTART;
    }
    return change_action(signal, &action, nullptr);
}

/* musl, and glibc from 2.24 to 2.33, block all signals around the sending. A sample could become
 * pending meanwhile, and the kernel would then drop the host's signal as its duplicate. */
EXPORT int raise(int signal)
{
    if (!is_signal(signal) || !(signals_claimed & SIGNAL_BIT(signal)))
        return NEXT(raise)(signal);
    long tid = raw_pass(SYS_REQUEST(SYS_gettid));
    if (libc_is_musl()) /* each by the call that a seccomp filter expects */
        return (int)raw_pass(SYS_REQUEST(SYS_tkill, tid, signal));
    return (int)raw_pass(SYS_REQUEST(SYS_tgkill, raw_pass(SYS_REQUEST(SYS_getpid)), tid, signal));
}

static long by_syscall(int signal, const struct signal_action *action, struct signal_action *old)
{
    return from_libc(
        raw_pass(SYS_REQUEST(SYS_rt_sigaction, signal, action, old, sizeof(signal_set))));
}

static bool is_bad(const void *pointer, size_t size)
{
    return pointer && memory_is_bad(pointer, size);
}

long raw_sigaction(const struct sys_request *call)
{
    int signal = (int)call->argument[0];
    const struct signal_action *action = (void *)call->argument[1];
    struct signal_action *old = (void *)call->argument[2];
    if (call->argument[3] != sizeof(signal_set) || is_bad(action, sizeof *action) ||
        signal == SIGNAL_SPARE)
        return raw_pass(call);
    bool is_lost = is_bad(old, sizeof *old);
    long result = signal_action_change(by_syscall, signal, action, is_lost ? nullptr : old);
    return to_libc(result == 0 && is_lost ? -EFAULT : result);
}

static bool stack_is_hidden(void)
{
    return signal_stacks && !signal_mask_is_borrower();
}

static long change_stack(const stack_t *stack, stack_t *old)
{
    return to_libc(is_bad(stack, sizeof *stack) || is_bad(old, sizeof *old)
                       ? -EFAULT
                       : signal_stack_change(stack, old));
}

EXPORT int sigaltstack(const stack_t *stack, stack_t *old)
{
    return stack_is_hidden() ? (int)change_stack(stack, old) : NEXT(sigaltstack)(stack, old);
}

long raw_sigaltstack(const struct sys_request *call)
{
    return stack_is_hidden() ? change_stack((void *)call->argument[0], (void *)call->argument[1])
                             : raw_pass(call);
}
