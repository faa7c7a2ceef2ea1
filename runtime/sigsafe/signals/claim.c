#include "runtime/sigsafe/signals/claim.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/signals/deliver.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/overlap.h"

enum { CODE_TRAP_PERF = 6, VERSIONS = 8 };

signal_set signals_claimed;

static const int claimable[] = {SIGNAL_TIMER, SIGNAL_PERF};
static const struct signal_client *client;
static bool notifications_are_ours;
static atomic_bool ever_held;
static atomic_int loans;
static _Atomic(signal_handler *) libc_spare_handler;

/* The host's action for each claimable signal. A handler may read it while another thread sets it,
 * so each new action goes into a slot of its own. */
static struct host_action {
    struct signal_action versions[VERSIONS];
    atomic_uint next, current;
} host_actions[COUNT_OF(claimable)];

static struct host_action *slots_of(int signal)
{
    return &host_actions[signal == claimable[1]];
}

static struct signal_action host_action(int signal)
{
    const struct host_action *slots = slots_of(signal);
    return slots->versions[slots->current];
}

static struct signal_action swap_host_action(int signal, struct signal_action action)
{
    struct host_action *slots = slots_of(signal);
    unsigned slot = ++slots->next % VERSIONS;
    action.mask &= ~SIGNALS_UNBLOCKABLE;
    slots->versions[slot] = action;
    return slots->versions[atomic_exchange(&slots->current, slot)];
}

bool signal_is_ours(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return (uintptr_t)info->si_value.sival_ptr == SIGNAL_COOKIE;
    if (info->si_signo == SIGNAL_PERF && info->si_code == CODE_TRAP_PERF)
        return signal_set_of(&info->si_addr + 1) == SIGNAL_COOKIE; /* si_perf_data */
    return info->si_signo == SIGNAL_TIMER && notifications_are_ours &&
           (info->si_code == POLL_IN || info->si_code == POLL_HUP);
}

/* An instruction raised it: if it is blocked or ignored, the kernel kills the process. */
static bool is_forced(const siginfo_t *info)
{
    return info->si_signo == SIGTRAP && info->si_code > 0 && info->si_code != CODE_TRAP_PERF;
}

/* The kernel takes any siginfo from a thread that names itself, also for its whole process. */
static void send_again(const siginfo_t *info, bool to_thread)
{
    long tid = sys_call(SYS_gettid);
    if (to_thread || info->si_code == SI_TKILL)
        sys_call(SYS_rt_tgsigqueueinfo, sys_call(SYS_getpid), tid, info->si_signo, info);
    else
        sys_call(SYS_rt_sigqueueinfo, tid, info->si_signo, info);
}

void signal_discard_ours(signal_set signals)
{
    static const struct timespec no_wait;
    siginfo_t theirs[2 * COUNT_OF(claimable) + 1]; /* for the thread and for the process */
    size_t count = 0;
    while (count < COUNT_OF(theirs) &&
           sys_call(SYS_rt_sigtimedwait, &signals, &theirs[count], &no_wait, sizeof signals) > 0)
        count += !signal_is_ours(&theirs[count]);
    for (size_t i = 0; i < count; i++)
        send_again(&theirs[i], false);
}

/* The host has the signal blocked, so it must become pending, and this thread must really block it.
 * The kernel then treats it as usual: it goes to another thread, to sigwait or to a signalfd. */
static void hold(const siginfo_t *info, ucontext_t *context)
{
    ever_held = true;
    client->on_hold();
    signal_discard_ours(signals_claimed);
    signal_mask_hold(info->si_signo, context);
    send_again(info, false);
}

static void die_of(const siginfo_t *info, ucontext_t *context)
{
    signals_set_action(info->si_signo, &(struct signal_action){.disposition = SIG_DFL}, nullptr);
    signal_set_store(&context->uc_sigmask,
                     signal_set_of(&context->uc_sigmask) & ~SIGNAL_BIT(info->si_signo));
    send_again(info, true);
}

static void on_signal(int signal, siginfo_t *info, void *context);

static long install(int signal)
{
    struct signal_action ours = {.handler = on_signal,
                                 .flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | ARCH_RESTORER_FLAG,
                                 .restorer = ARCH_RESTORER,
                                 .mask = overlap_handler_mask()};
    return signals_set_action(signal, &ours, nullptr);
}

/* Does with a signal of the host's what the kernel would have done. */
static void pass_on(siginfo_t *info, ucontext_t *context, void *trampoline)
{
    int signal = info->si_signo;
    if (signal == SIGNAL_SPARE) {
        signal_handler *handler = libc_spare_handler;
        if (handler)
            signal_deliver_to_libc(handler, info, context);
        return;
    }
    struct signal_action action = host_action(signal);
    bool blocked = signal_mask_blocks(signal, context);
    if (is_forced(info) && (blocked || action.disposition == SIG_IGN)) {
        action.disposition = SIG_DFL;
    } else if (blocked) {
        hold(info, context);
        return;
    }
    if (action.disposition == SIG_DFL && signal == SIGTRAP)
        die_of(info, context);
    if (!signal_action_has_handler(&action))
        return;
    if (action.flags & SA_RESETHAND) {
        struct signal_action reset = action;
        reset.disposition = SIG_DFL;
        signal_claim_swap_action(signal, &reset, nullptr);
    }
    signal_deliver_late(&action, info, context, trampoline);
}

static void on_signal(int, siginfo_t *info, void *context)
{
    struct signal_action action;
    siginfo_t other;
    bool is_ours = signal_is_ours(info);
    if (is_ours)
        client->on_ours(info, context);
    if (overlap_take(&action, &other)) {
        if (!is_ours)
            send_again(info, true); /* One frame can carry only one signal. */
        *info = other;
        signal_deliver_late(&action, info, context, __builtin_return_address(0));
    } else if (is_ours) {
        overlap_repeat_ring_wait(context);
    } else {
        pass_on(info, context, __builtin_return_address(0));
    }
}

bool signal_claim(int signal, const struct signal_client *new_client)
{
    struct signal_action found = {};
    if (signals_set_action(signal, nullptr, &found) < 0)
        return false;
    client = new_client;
    swap_host_action(signal, found);
    if (install(signal) < 0)
        return false;
    signals_claimed |= SIGNAL_BIT(signal);
    return true;
}

bool signal_claim_spare(const struct signal_client *new_client)
{
    struct signal_action found = {};
    if (signals_set_action(SIGNAL_SPARE, nullptr, &found) < 0)
        return false;
    client = new_client;
    if (found.handler == on_signal)
        return true;
    if (signal_action_has_handler(&found))
        libc_spare_handler = found.handler;
    return install(SIGNAL_SPARE) == 0;
}

void signal_claim_notifications(void)
{
    notifications_are_ours = true;
}

void signal_claim_swap_action(int signal, const struct signal_action *action,
                              struct signal_action *old)
{
    struct signal_action before = action ? swap_host_action(signal, *action) : host_action(signal);
    bool ignores = action && (action->disposition == SIG_IGN ||
                              (action->disposition == SIG_DFL && signal == SIGURG));
    if (ever_held && ignores) { /* which discards a signal that is pending */
        signals_set_action(signal, &(struct signal_action){.disposition = SIG_IGN}, nullptr);
        install(signal);
    }
    if (old)
        *old = before;
}

/* Gives the kernel either the host's action or ours, for the claimed signals: all, or the ignored.
 */
static void switch_actions(bool to_host, bool only_ignored)
{
    for (size_t i = 0; i < COUNT_OF(claimable); i++) {
        int signal = claimable[i];
        struct signal_action action = host_action(signal);
        if (!(signals_claimed & SIGNAL_BIT(signal)) ||
            (only_ignored && action.disposition != SIG_IGN))
            continue;
        action.flags |= ARCH_RESTORER_FLAG;
        action.restorer = ARCH_RESTORER;
        if (to_host)
            signals_set_action(signal, &action, nullptr);
        else
            install(signal);
    }
}

void signal_claim_lend_ignored(void)
{
    loans++;
    switch_actions(true, true);
}

void signal_claim_take_back(void)
{
    if (atomic_fetch_sub(&loans, 1) == 1)
        switch_actions(false, false);
}

void signal_claim_admit(int signal)
{
    if (overlap_admit(signal) && !loans)
        switch_actions(false, false);
}

void signal_claim_hand_over(void)
{
    switch_actions(true, false);
}

void signal_claim_after_fork(void)
{
    if (atomic_exchange(&loans, 0))
        switch_actions(false, true);
}
