#include "runtime/sigsafe/signals/action.h"

#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/deliver.h"
#include "runtime/sigsafe/signals/mask.h"

/* What the kernel's action no longer says: the host's handler, and above it these flags. One word,
 * so that a signal on any thread finds a whole entry. */
#define ENTRY_HANDLER ((UINT64_C(1) << 56) - 1)
#define ENTRY_IN_FORCE (UINT64_C(1) << 56)
#define ENTRY_SIGINFO (UINT64_C(1) << 57)
#define ENTRY_ONSTACK (UINT64_C(1) << 58)
#define ENTRY_BLOCKS_TIMER (UINT64_C(1) << 59)
#define ENTRY_BLOCKS_PERF (UINT64_C(1) << 60)

static _Atomic uint64_t entries[SIGNAL_LAST + 1];
static _Atomic signal_set set_before_claim;

static uint64_t pack(const struct signal_action *action)
{
    signal_set blocked = action->mask & signals_claimed;
    return (uintptr_t)action->handler | ENTRY_IN_FORCE |
           (action->flags & SA_SIGINFO ? ENTRY_SIGINFO : 0) |
           (action->flags & SA_ONSTACK ? ENTRY_ONSTACK : 0) |
           (blocked & SIGNAL_BIT(SIGNAL_TIMER) ? ENTRY_BLOCKS_TIMER : 0) |
           (blocked & SIGNAL_BIT(SIGNAL_PERF) ? ENTRY_BLOCKS_PERF : 0);
}

static struct signal_action unpack(uint64_t entry)
{
    return (struct signal_action){.handler = (signal_handler *)(entry & ENTRY_HANDLER),
                                  .flags = (entry & ENTRY_SIGINFO ? SA_SIGINFO : 0UL) |
                                           (entry & ENTRY_ONSTACK ? SA_ONSTACK : 0UL),
                                  .mask =
                                      (entry & ENTRY_BLOCKS_TIMER ? SIGNAL_BIT(SIGNAL_TIMER) : 0) |
                                      (entry & ENTRY_BLOCKS_PERF ? SIGNAL_BIT(SIGNAL_PERF) : 0)};
}

static void enter_host_handler(int signal, siginfo_t *info, void *context)
{
    struct signal_action action = unpack(entries[signal]);
    signal_deliver(&action, signal, info, context, __builtin_return_address(0));
}

/* Turns the kernel's action back into what the host set. SA_RESETHAND changes only the handler. */
static void show(struct signal_action *action, uint64_t entry)
{
    bool was_reset =
        action->disposition == SIG_DFL && action->flags & SA_RESETHAND && entry & ENTRY_IN_FORCE;
    if (action->handler != enter_host_handler && !was_reset)
        return;
    struct signal_action host = unpack(entry);
    action->handler = was_reset ? action->handler : host.handler;
    action->flags = (action->flags & ~(unsigned long)SA_SIGINFO) | host.flags;
    action->mask |= host.mask;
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
    struct signal_action ours;
    if (passing || !action || action->handler == enter_host_handler) {
        /* nothing to note */
    } else if (signal_action_has_handler(action)) {
        entry = atomic_exchange(&entries[signal], pack(action));
        ours = *action;
        ours.handler = enter_host_handler;
        ours.flags |= SA_SIGINFO;
        ours.mask &= ~signals_claimed;
        action = &ours;
    } else {
        entries[signal] &=
            ~ENTRY_IN_FORCE; /* The handler stays, for a signal already on its way. */
    }
    long result = route(signal, action, old);
    if (result == 0 && old)
        show(old, entry);
    return result;
}

void signal_action_adopt_earlier(void)
{
    for (signal_set left = set_before_claim & ~signals_claimed; left; left &= left - 1) {
        int signal = __builtin_ctzll(left) + 1;
        struct signal_action action = {0};
        if (signals_set_action(signal, NULL, &action) == 0 && signal_action_has_handler(&action))
            signal_action_change(signals_set_action, signal, &action, NULL);
    }
}
