#include "runtime/sigsafe/signals/stack.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/sys.h"

#define AUTODISARM INT32_MIN /* SS_AUTODISARM */

THREAD_LOCAL struct signal_stacks *signal_stacks;

static const stack_t disabled = {.ss_flags = SS_DISABLE};

bool signal_stack_install(struct signal_stacks *stacks)
{
    stack_t ours = {.ss_sp = as_pointer(stacks->ours.start),
                    .ss_size = stacks->ours.end - stacks->ours.start};
    if (sys_call(SYS_sigaltstack, &ours, &stacks->host) < 0)
        return false;
    signal_stacks = stacks;
    return true;
}

bool signal_stack_remove(void)
{
    struct signal_stacks *stacks = signal_stacks;
    if (!stacks)
        return true;
    if (sys_call(SYS_sigaltstack, &stacks->host, nullptr) < 0)
        return false;
    signal_stacks = nullptr;
    return true;
}

static struct range host_range(void)
{
    uintptr_t start = (uintptr_t)signal_stacks->host.ss_sp;
    return (struct range){start, start + signal_stacks->host.ss_size};
}

bool signal_stack_is_hosts(uintptr_t address)
{
    return signal_stacks && range_holds(host_range(), address - 1, 1);
}

bool signal_stack_is_ordinary(const void *address)
{
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return signal_stacks && range_holds(signal_stacks->ordinary, here, 1) &&
           range_holds((struct range){here, signal_stacks->ordinary.end}, (uintptr_t)address,
                       sizeof(uint64_t));
}

long signal_stack_change(const stack_t *stack, stack_t *old)
{
    stack_t before = signal_stacks->host;
    bool in_use = signal_stack_is_hosts((uintptr_t)__builtin_frame_address(0)) &&
                  !(before.ss_flags & AUTODISARM);
    if (stack) {
        stack_t wanted = *stack;
        int mode = wanted.ss_flags & ~AUTODISARM;
        if (in_use)
            return -EPERM;
        if (mode != 0 && mode != SS_ONSTACK && mode != SS_DISABLE)
            return -EINVAL;
        if (mode != SS_DISABLE && wanted.ss_size < ARCH_MIN_SIGNAL_STACK)
            return -ENOMEM;
        wanted.ss_flags &= AUTODISARM;
        signal_stacks->host.ss_size = 0; /* a signal that comes in between finds no stack */
        atomic_signal_fence(memory_order_seq_cst);
        signal_stacks->host = mode == SS_DISABLE ? disabled : wanted;
    }
    if (old) {
        *old = before;
        old->ss_flags |= in_use ? SS_ONSTACK : 0;
    }
    return 0;
}

struct range signal_stack_for_handler(uintptr_t sp, bool wants_alternate)
{
    struct range host = host_range();
    if (signal_stack_is_hosts(sp))
        return (struct range){host.start, sp - ARCH_RED_ZONE};
    if (wants_alternate && host.end > host.start)
        return host;
    /* A coroutine's stack may have no room: Go's count on the alternate stack that Go found. */
    if (range_holds(signal_stacks->ordinary, sp, 1))
        return (struct range){1, sp - ARCH_RED_ZONE};
    return (struct range){};
}

stack_t signal_stack_disarm(void)
{
    stack_t before = signal_stacks ? signal_stacks->host : disabled;
    if (before.ss_flags & AUTODISARM)
        signal_stacks->host = disabled;
    return before;
}

void signal_stack_rearm(const stack_t *stack)
{
    if (signal_stacks && stack->ss_flags & AUTODISARM)
        signal_stacks->host = *stack;
}
