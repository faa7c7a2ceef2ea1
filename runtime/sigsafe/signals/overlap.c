#include "runtime/sigsafe/signals/overlap.h"

#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/signals/claim.h"

/* Only our handler has these blocked while other signals get through. */
#define HANDLER_MARK (SIGNAL_BIT(32) | SIGNAL_BIT(33) | SIGNAL_BIT(SIGNAL_TIMER))

enum { INFO_IN_USE = 48 }; /* the kernel leaves the rest of a siginfo zero */

static _Atomic signal_set admitted;

static THREAD_LOCAL struct {
    volatile bool is_full;
    struct signal_action action;
    char info[INFO_IN_USE];
} aside;

/* The calls that may sleep, and that SA_RESTART restarts. */
static const uint16_t restartable[] = {
    SYS_read,     SYS_readv,        SYS_preadv2,         SYS_write,    SYS_writev,
    SYS_pwritev2, SYS_ioctl,        SYS_openat,          SYS_wait4,    SYS_waitid,
    SYS_accept,   SYS_accept4,      SYS_connect,         SYS_recvfrom, SYS_recvmsg,
    SYS_recvmmsg, SYS_sendto,       SYS_sendmsg,         SYS_sendmmsg, SYS_sendfile,
    SYS_splice,   SYS_tee,          SYS_vmsplice,        SYS_flock,    SYS_fcntl,
    SYS_futex,    SYS_mq_timedsend, SYS_mq_timedreceive,
};

bool overlap_admit(int signal)
{
    signal_set bit = SIGNAL_BIT(signal) & ~HANDLER_MARK;
    return bit & ~atomic_fetch_or(&admitted, bit);
}

signal_set overlap_handler_mask(void)
{
    return ~admitted;
}

bool overlap_put_aside(const struct signal_action *action, const siginfo_t *info,
                       ucontext_t *context)
{
    signal_set mask = signal_set_of(&context->uc_sigmask);
    if ((mask & (HANDLER_MARK | SIGNAL_BIT(info->si_signo))) != HANDLER_MARK)
        return false;
    aside.action = *action;
    memcpy(aside.info, info, sizeof aside.info);
    aside.is_full = true;
    signal_set_store(&context->uc_sigmask, ~(signal_set)0); /* there is room for only one */
    return true;
}

bool overlap_take(struct signal_action *action, siginfo_t *info)
{
    if (!admitted)
        return false;
    signals_block();
    if (!aside.is_full)
        return false;
    aside.is_full = false;
    *action = aside.action;
    memset(info, 0, sizeof *info);
    memcpy(info, aside.info, sizeof aside.info);
    return true;
}

void overlap_interrupt_call(const struct signal_action *action, ucontext_t *context)
{
    if (action->flags & SA_RESTART ||
        memory_is_bad(as_pointer(arch_pc(&context->uc_mcontext)), ARCH_SYSCALL_SIZE))
        return;
    long number = arch_restarted_call(&context->uc_mcontext);
    for (size_t i = 0; i < COUNT_OF(restartable); i++)
        if (number == restartable[i])
            arch_finish_call(&context->uc_mcontext, -EINTR);
}

void overlap_repeat_ring_wait(ucontext_t *context)
{
    enum { GET_EVENTS = 1U << 0, REGISTERED_RING = 1U << 4, ALL_FLAGS = 0xff };
    long fd = 0;
    long flags = 0;
    if (!arch_failed_call(&context->uc_mcontext, &fd, &flags) || !(flags & GET_EVENTS) ||
        (uint32_t)flags > ALL_FLAGS || (uint32_t)fd > INT32_MAX)
        return;
    /* The call's number is gone, but no other call sleeps on a ring's descriptor. */
    signal_set pending = ~(signal_set)0;
    sys_call(SYS_rt_sigpending, &pending, sizeof pending);
    if (!(pending & ~signal_set_of(&context->uc_sigmask) & ~signals_claimed) &&
        sys_call(SYS_io_uring_enter, fd, 0, 0, flags & REGISTERED_RING) == 0)
        arch_repeat_call(&context->uc_mcontext, SYS_io_uring_enter);
}
