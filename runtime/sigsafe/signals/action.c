#include "runtime/sigsafe/signals/action.h"

#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/deliver.h"
#include "runtime/sigsafe/signals/mask.h"

/* What the kernel's action no longer says: the host's handler, and above it its flags. One word, so
 * that a signal on any thread finds a handler with the flags that belong to it. */
enum { FLAGS_SHIFT = 56 };
constexpr uint64_t ENTRY_IN_FORCE = UINT64_C(1) << 63;

static const unsigned long kept_flags[] = {SA_SIGINFO, SA_ONSTACK, SA_RESTART, SA_NODEFER};

static _Atomic uint64_t entries[SIGNAL_LAST + 1];
static _Atomic signal_set masks[SIGNAL_LAST + 1];
static _Atomic signal_set set_before_claim;

static uint64_t pack(const struct signal_action *action)
{
    uint64_t entry = (uintptr_t)action->handler | ENTRY_IN_FORCE;
    for (size_t i = 0; i < COUNT_OF(kept_flags); i++)
        entry |= (uint64_t)((action->flags & kept_flags[i]) != 0) << (FLAGS_SHIFT + i);
    return entry;
}

static struct signal_action unpack(uint64_t entry, signal_set mask)
{
    struct signal_action action = {
        .handler = (signal_handler *)(entry & ((UINT64_C(1) << FLAGS_SHIFT) - 1)), .mask = mask};
    for (size_t i = 0; i < COUNT_OF(kept_flags); i++)
        action.flags |= entry >> (FLAGS_SHIFT + i) & 1 ? kept_flags[i] : 0;
    return action;
}

static void enter_host_handler(int signal, siginfo_t *info, void *context)
{
    struct signal_action action = unpack(entries[signal], masks[signal]);
    signal_deliver(&action, signal, info, context, __builtin_return_address(0));
}

/* Turns the kernel's action back into what the host set. SA_RESETHAND changes only the handler. */
static void show(struct signal_action *action, uint64_t entry, signal_set mask)
{
    bool was_reset =
        action->disposition == SIG_DFL && action->flags & SA_RESETHAND && entry & ENTRY_IN_FORCE;
    if (action->handler != enter_host_handler && !was_reset)
        return;
    struct signal_action host = unpack(entry, mask & ~SIGNALS_UNBLOCKABLE);
    action->handler = was_reset ? action->handler : host.handler;
    action->flags = (action->flags & ~(unsigned long)SA_SIGINFO) | (host.flags & SA_SIGINFO);
    action->mask = host.mask;
}

long signal_action_change(signal_action_route *route, int signal,
                          const struct signal_action *action, struct signal_action *old)
{
    if (signal < 1 || signal > SIGNAL_LAST)
        return route(signal, action, old);
    if (!signals_claimed && action)
        set_before_claim |= SIGNAL_BIT(signal);
    bool passing = !signals_claimed || signal_mask_is_borrower();
    if (!passing && signals_claimed & SIGNAL_BIT(signal)) {
        signal_claim_swap_action(signal, action, old);
        return 0;
    }

    uint64_t entry = entries[signal];
    signal_set mask = masks[signal];
    struct signal_action ours;
    if (passing || !action || action->handler == enter_host_handler) {
        /* nothing to note */
    } else if (signal_action_has_handler(action)) {
        mask = atomic_exchange(&masks[signal], action->mask);
        entry = atomic_exchange(&entries[signal], pack(action));
        ours = *action;
        ours.handler = enter_host_handler;
        ours.flags |= SA_SIGINFO;
        ours.mask = ~(signal_set)0;
        action = &ours;
    } else {
        entries[signal] &=
            ~ENTRY_IN_FORCE; /* The handler stays, for a signal already on its way. */
    }
    long result = route(signal, action, old);
    if (result == 0 && old)
        show(old, entry, mask);
    if (result == 0 && action == &ours)
        signal_claim_admit(signal);
    return result;
}

void signal_action_adopt_earlier(void)
{
    for (signal_set left = set_before_claim & ~signals_claimed; left; left &= left - 1) {
        int signal = __builtin_ctzll(left) + 1;
        struct signal_action action = {};
        if (signals_set_action(signal, nullptr, &action) == 0 && signal_action_has_handler(&action))
            signal_action_change(signals_set_action, signal, &action, nullptr);
    }
}
