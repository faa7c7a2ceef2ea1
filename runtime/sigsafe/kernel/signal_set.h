/* Signal masks and actions in the kernel's own form, and this thread's real mask. */
#ifndef PMUSHIM_KERNEL_SIGNAL_SET_H
#define PMUSHIM_KERNEL_SIGNAL_SET_H

#include <signal.h>
#include <string.h>

#include "runtime/sigsafe/kernel/sys.h"

typedef uint64_t signal_set;
typedef void signal_handler(int signal, siginfo_t *info, void *context);

enum { SIGNAL_LAST = 64 };

#define SIGNAL_BIT(signal) (UINT64_C(1) << ((signal) - 1))
#define SIGNALS_UNBLOCKABLE (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP))

struct signal_action {
    union {
        signal_handler *handler;
        void (*disposition)(int); /* to compare with SIG_DFL and SIG_IGN */
    };
    unsigned long flags;
    void (*restorer)(void);
    signal_set mask;
};

static inline bool signal_action_has_handler(const struct signal_action *action)
{
    return action->disposition != SIG_DFL && action->disposition != SIG_IGN;
}

/* libc's sets begin with the kernel's. */
static inline signal_set signal_set_of(const void *set)
{
    signal_set bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

static inline void signal_set_store(void *set, signal_set bits)
{
    memcpy(set, &bits, sizeof bits);
}

static inline long signals_set_action(int signal, const struct signal_action *action,
                                      struct signal_action *old)
{
    return sys_call(SYS_rt_sigaction, signal, action, old, sizeof(signal_set));
}

/* Changes the real mask and returns the old one; if that is forbidden, SIGNALS_UNBLOCKABLE. */
static inline signal_set signals_change(int how, signal_set set)
{
    signal_set old = SIGNALS_UNBLOCKABLE;
    sys_call(SYS_rt_sigprocmask, how, &set, &old, sizeof set);
    return old;
}

/* These bracket work that neither a sample nor a handler of the host's may interrupt. */
static inline signal_set signals_block(void)
{
    return signals_change(SIG_BLOCK, ~(signal_set)0);
}

static inline void signals_restore(signal_set saved)
{
    if (!(saved & SIGNALS_UNBLOCKABLE))
        signals_change(SIG_SETMASK, saved);
}

#endif
