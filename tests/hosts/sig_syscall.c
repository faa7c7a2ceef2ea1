/* Resets, blocks and waits for signals through syscall(), as sandboxes and spawners do.
 * A profiler must treat these like the libc functions. */
#include "signals.h"
#include <stdint.h>

struct kernel_action {
    void (*handler)(int);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

int main(void)
{
    uint64_t all = ~0ULL, none = 0, got;
    struct timespec zero = {};
    warm_up();
    EACH_SIGNAL (sig) {
        struct kernel_action old, reset = {.handler = SIG_DFL};
        handle(sig, count_signal, 0);
        CHECK_FOR(sig, syscall(SYS_rt_sigaction, sig, &reset, &old, 8) == 0);
        CHECK_FOR(sig, old.handler == count_signal && action_of(sig).sa_handler == SIG_DFL);
        CHECK_FOR(sig, syscall(SYS_rt_sigaction, sig, &old, nullptr, 8) == 0);
        CHECK_FOR(sig, raise(sig) == 0 && caught[sig] == 1);
        CHECK_FOR(sig, syscall(SYS_rt_sigaction, sig, &reset, nullptr, 8) == 0);
    }
    burn_cpu(0.1);

    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &got, 8) == 0 && got == 0);
    CHECK(same_signals(current_mask(), all_signals()));
    burn_cpu(0.1);
    CHECK(syscall(SYS_rt_sigpending, &got, 8) == 0 && got == 0);
    CHECK(syscall(SYS_rt_sigtimedwait, &all, nullptr, &zero, 8) == -1 && errno == EAGAIN);
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, syscall(SYS_tgkill, getpid(), gettid(), sig) == 0);
        CHECK_FOR(sig, syscall(SYS_rt_sigtimedwait, &all, nullptr, &zero, 8) == sig);
    }
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, nullptr, 4) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, nullptr, 8) == 0);
    return ok();
}
