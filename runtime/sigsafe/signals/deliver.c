#include "runtime/sigsafe/signals/deliver.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/signals/claim.h"
#include "runtime/sigsafe/signals/mask.h"
#include "runtime/sigsafe/signals/overlap.h"
#include "runtime/sigsafe/signals/stack.h"
#include "runtime/sigsafe/unwind/module.h"

enum {
    FRAME_ALIGNMENT = 64, /* of the saved vector registers */
    LEAST_ROOM = 512,     /* below a frame, for it to be worth moving */
    FRAME_TO_CONTEXT = ARCH_SIGNAL_CONTEXT + ARCH_CALL_PUSHES * sizeof(void *),
};

struct delivery {
    signal_handler *handler;
    signal_set also_blocked; /* what the host blocks for this handler */
    signal_set real_mask;
};

static void run(const struct delivery *delivery, int signal, siginfo_t *info, ucontext_t *context)
{
    struct signal_mask_frame frame = signal_mask_enter_handler(delivery->also_blocked, context);
    stack_t stack = signal_stack_disarm();
    signals_restore(delivery->real_mask);
    delivery->handler(signal, info, context);
    signal_stack_rearm(&stack);
    signal_mask_leave_handler(&frame, context);
}

/* A moved frame carries its delivery in the unused end of its siginfo. */
static char *parcel_of(siginfo_t *info)
{
    return (char *)(info + 1) - sizeof(struct delivery);
}

static void run_moved(int signal, siginfo_t *info, void *context)
{
    struct delivery delivery;
    memcpy(&delivery, parcel_of(info), sizeof delivery);
    memset(parcel_of(info), 0, sizeof delivery);
    run(&delivery, signal, info, context);
}

/* Whether the kernel itself called us, with a frame that is all that our alternate stack holds. */
static bool is_alone_on_our_stack(const ucontext_t *context, const void *trampoline)
{
    return signal_stacks && range_holds(signal_stacks->ours, (uintptr_t)context, 1) &&
           !range_holds(signal_stacks->ours, arch_register(&context->uc_mcontext, ARCH_SP), 1) &&
           arch_is_signal_return(trampoline);
}

/* Copies the signal frame to the host's stack and carries on there, which leaves ours free for the
 * next sample, however the handler ends. Returns only if the frame stays where it is. */
static void move(const struct delivery *delivery, bool wants_alternate, siginfo_t *info,
                 ucontext_t *context, void *trampoline)
{
    /* Go asks the kernel which stack its handlers run on. */
    if (!is_alone_on_our_stack(context, trampoline) ||
        module_is_go(module_find((uintptr_t)delivery->handler)))
        return;
    struct range room =
        signal_stack_for_handler(arch_register(&context->uc_mcontext, ARCH_SP), wants_alternate);
    uintptr_t frame = (uintptr_t)context - FRAME_TO_CONTEXT;
    size_t size = signal_stacks->ours.end - frame;
    uintptr_t top = align_down(room.end, FRAME_ALIGNMENT);
    if (top < room.start + size + LEAST_ROOM)
        return;
    uintptr_t distance = top - signal_stacks->ours.end;
    memcpy(as_pointer(frame + distance), as_pointer(frame), size);
    info = as_pointer((uintptr_t)info + distance);
    context = as_pointer((uintptr_t)context + distance);
    arch_move_context(&context->uc_mcontext, distance);
    memcpy(parcel_of(info), delivery, sizeof *delivery);
    arch_enter_handler(info->si_signo, info, context, run_moved, frame + distance, trampoline);
}

static void deliver(const struct signal_action *action, siginfo_t *info, ucontext_t *context,
                    void *trampoline)
{
    signal_set blocked =
        action->mask | (action->flags & SA_NODEFER ? 0 : SIGNAL_BIT(info->si_signo));
    signal_set real = signal_mask_interrupted(context) | (blocked & ~signals_claimed);
    struct delivery delivery = {action->handler, blocked, real & ~SIGNALS_UNBLOCKABLE};
    move(&delivery, action->flags & SA_ONSTACK, info, context, trampoline);
    run(&delivery, info->si_signo, info, context);
}

void signal_deliver(const struct signal_action *action, int signal, siginfo_t *info,
                    ucontext_t *context, void *trampoline)
{
    /* Whoever read this handler behind libc's back may call it with anything, or with nothing. */
    if (!context || !arch_is_signal_return(trampoline))
        action->handler(signal, info, context);
    else if (!overlap_put_aside(action, info, context))
        deliver(action, info, context, trampoline);
}

void signal_deliver_late(const struct signal_action *action, siginfo_t *info, ucontext_t *context,
                         void *trampoline)
{
    overlap_interrupt_call(action, context);
    deliver(action, info, context, trampoline);
}

void signal_deliver_to_libc(signal_handler *handler, siginfo_t *info, ucontext_t *context)
{
    signals_restore(signal_set_of(&context->uc_sigmask) | SIGNAL_BIT(SIGNAL_SPARE));
    handler(SIGNAL_SPARE, info, context);
}
