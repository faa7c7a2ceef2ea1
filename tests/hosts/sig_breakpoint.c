/* Runs breakpoint instructions: handled, and then unhandled, ignored and blocked, which all kill.
 * A profiler that uses SIGTRAP must tell these from its own. */
#include "signals.h"

static void breakpoint(void)
{
#if defined(__x86_64__)
    __asm__ volatile("int3" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("brk #0" ::: "memory");
#else
    skip("no breakpoint instruction is known for this processor");
#endif
}

static void step_over(int sig, siginfo_t *info, void *context)
{
#ifdef __aarch64__
    ((ucontext_t *)context)->uc_mcontext.pc += 4;
#endif
    CHECK(info->si_code == SI_KERNEL || info->si_code == TRAP_BRKPT);
    count_signal(sig);
}

enum { UNHANDLED, IGNORED, BLOCKED, WAYS };

static void crash(int way)
{
    warm_up();
    if (way == BLOCKED)
        set_mask(all_signals());
    else
        handle(SIGTRAP, way == IGNORED ? SIG_IGN : SIG_DFL, 0);
    breakpoint();
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    handle_info(SIGTRAP, step_over, 0);
    warm_up();
    for (int i = 1; i <= 20000; i++) {
        breakpoint();
        CHECK(caught[SIGTRAP] == i);
    }
    for (int way = 0; way < WAYS; way++)
        CHECK(in_child(crash, way) == 128 + SIGTRAP);
    burn_cpu(0.2);
    return ok();
}
