#include "runtime/sigsafe/signals/mask.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/identity.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/stack.h"

/* libc blocks and unblocks its own signals as it pleases. */
#define LIBCS_OWN (SIGNAL_BIT(32) | SIGNAL_BIT(33) | (libc_is_musl() ? SIGNAL_BIT(34) : 0))
#define NO_WITNESS (SIGNALS_UNBLOCKABLE | LIBCS_OWN | signals_claimed)

static THREAD_LOCAL volatile struct {
    struct signal_view view;
    signal_set held; /* the part of view.hidden that is also really blocked */
    signal_set ever_held;
    signal_set waiting_mask;
    bool waiting;
    unsigned handlers_entered;
    int borrower; /* the child of vfork that last had the host's state made real */
} self;

static signal_set hidden_under(struct signal_view view, signal_set real)
{
    return (real & view.witness) == view.witness ? view.hidden : 0;
}

static void set_view(signal_set hidden, signal_set real)
{
    self.view.witness = 0; /* so that a signal that comes in between finds nothing amiss */
    self.view.hidden = hidden & signals_claimed;
    self.held &= hidden;
    self.view.witness = real & ~NO_WITNESS;
}

struct signal_view signal_mask_view(void)
{
    return (struct signal_view){self.view.hidden, self.view.witness};
}

bool signal_mask_is_borrower(void)
{
    int borrower = signals_claimed ? identity_of_borrower() : 0;
    if (borrower && borrower != self.borrower) {
        signal_mask_reveal();
        signal_claim_hand_over();
    }
    self.borrower = borrower;
    return borrower;
}

static signal_set apply(int how, signal_set mask, signal_set set)
{
    return how == SIG_BLOCK ? mask | set : how == SIG_UNBLOCK ? mask & ~set : set;
}

int signal_mask_change(signal_mask_route *route, int how, const signal_set *set, signal_set *old)
{
    struct signal_view before = signal_mask_view();
    bool concerns_us = before.hidden || (set && *set & signals_claimed);
    bool valid = !set || how == SIG_BLOCK || how == SIG_UNBLOCK || how == SIG_SETMASK;
    if (!concerns_us || !valid || signal_mask_is_borrower())
        return route(how, set, old);

    signal_set wanted = set ? *set : 0;
    how = set ? how : SIG_BLOCK;
    /* The view changes first: a signal that the call unblocks arrives before the call returns. */
    set_view(apply(how, before.hidden, wanted), 0);
    signal_set passed = how == SIG_UNBLOCK ? wanted : wanted & ~(signals_claimed & ~self.held);
    signal_set real = 0;
    int error = route(how, &passed, &real);
    if (error) {
        set_view(before.hidden, before.witness);
        return error;
    }
    if (how != SIG_UNBLOCK) /* a hold may have been released meanwhile */
        signal_mask_conceal(passed & signals_claimed & ~self.held);
    signal_set hidden = hidden_under(before, real);
    set_view(apply(how, hidden, wanted), apply(how, real, passed));
    if (old)
        *old = real | hidden;
    return 0;
}

signal_set signal_mask_adopt(struct signal_view view, signal_set real)
{
    self.held = 0; /* a signal that is still pending arrives again, and is held again */
    self.waiting = false;
    set_view(hidden_under(view, real) | real, view.witness & real);
    return real & ~signals_claimed;
}

/* Just before or after a wait, its mask is not in force. Only an ended wait gives EINTR. */
static bool ends_wait(const ucontext_t *context)
{
    return self.waiting && arch_result(&context->uc_mcontext) == -EINTR;
}

signal_set signal_mask_interrupted(const ucontext_t *context)
{
    return ends_wait(context) ? self.waiting_mask : signal_set_of(&context->uc_sigmask);
}

static signal_set hidden_when_interrupted(const ucontext_t *context)
{
    signal_set real = signal_mask_interrupted(context);
    return ends_wait(context) ? real : hidden_under(signal_mask_view(), real);
}

bool signal_mask_blocks(int signal, const ucontext_t *context)
{
    return hidden_when_interrupted(context) & SIGNAL_BIT(signal);
}

void signal_mask_hold(int signal, ucontext_t *context)
{
    self.held |= SIGNAL_BIT(signal);
    self.ever_held |= SIGNAL_BIT(signal);
    signal_set_store(&context->uc_sigmask,
                     signal_set_of(&context->uc_sigmask) | SIGNAL_BIT(signal));
}

bool signal_mask_release(ucontext_t *context)
{
    signal_set pending = signals_claimed;
    sys_call(SYS_rt_sigpending, &pending, sizeof pending);
    signal_set real = signal_set_of(&context->uc_sigmask) & ~(self.view.hidden & ~pending);
    signal_set_store(&context->uc_sigmask, real);
    self.held &= pending;
    return !(real & signals_claimed);
}

void signal_mask_begin_wait(const void *mask)
{
    if (!mask || (!signal_stack_is_ordinary(mask) && memory_is_bad(mask, sizeof(signal_set))))
        return;
    self.waiting_mask = signal_set_of(mask);
    self.waiting = true;
}

void signal_mask_end_wait(void)
{
    self.waiting = false;
}

struct signal_mask_frame signal_mask_enter_handler(signal_set also_blocked, ucontext_t *context)
{
    signal_set real = signal_set_of(&context->uc_sigmask);
    signal_set hidden = hidden_under(signal_mask_view(), real);
    /* A hold may be released while the handler runs, so its return must not bring the hold back. */
    struct signal_mask_frame frame = {real & signals_claimed & ~self.ever_held, self.waiting_mask,
                                      self.waiting};
    set_view(hidden_when_interrupted(context) | also_blocked, 0);
    signal_set_store(&context->uc_sigmask, real | hidden);
    self.waiting = false;
    self.handlers_entered++;
    return frame;
}

unsigned signal_mask_handlers_entered(void)
{
    return self.handlers_entered;
}

void signal_mask_leave_handler(const struct signal_mask_frame *frame, ucontext_t *context)
{
    signal_set mask = signal_set_of(&context->uc_sigmask);
    set_view(mask, mask);
    signal_set_store(&context->uc_sigmask, mask & ~(signals_claimed & ~frame->really_blocked));
    self.waiting_mask = frame->waiting_mask;
    self.waiting = frame->waiting;
}

signal_set signal_mask_reveal(void)
{
    struct signal_view view = signal_mask_view();
    if (!view.hidden)
        return 0;
    signal_set real = signals_change(SIG_BLOCK, view.hidden);
    if (hidden_under(view, real))
        return view.hidden & ~real;
    signals_restore(real);
    return 0;
}

void signal_mask_conceal(signal_set revealed)
{
    if (revealed)
        signals_change(SIG_UNBLOCK, revealed);
}
