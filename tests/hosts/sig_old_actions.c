/* Sets actions through the System V and BSD calls, which inside libc bypass the public sigaction.
 * A profiler must keep the meaning of each, and keep measuring. */
#include "signals.h"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

sighandler_t bsd_signal(int sig, sighandler_t handler);

static void check_lasting(int sig, sighandler_t (*set)(int, sighandler_t))
{
    caught[sig] = 0;
    CHECK_FOR(sig, set(sig, count_signal) == SIG_DFL);
    CHECK_FOR(sig, raise(sig) == 0 && raise(sig) == 0 && caught[sig] == 2);
    CHECK_FOR(sig, set(sig, SIG_DFL) == count_signal);
}

static inline void check_once(int sig, sighandler_t (*set)(int, sighandler_t))
{
    caught[sig] = 0;
    CHECK_FOR(sig, set(sig, count_signal) == SIG_DFL && raise(sig) == 0 && caught[sig] == 1);
    CHECK_FOR(sig, action_of(sig).sa_handler == SIG_DFL);
}

int main(void)
{
    handle_all(SIG_DFL, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        check_lasting(sig, signal);
        check_lasting(sig, bsd_signal);
        check_lasting(sig, sigset);
#if !ON_MUSL
        check_lasting(sig, ssignal);
        check_once(sig, sysv_signal);
        check_once(sig, __sysv_signal); /* what signal means under -std=c99 */
#endif

        signal(sig, count_signal);
        CHECK_FOR(sig, action_of(sig).sa_flags & SA_RESTART);
        CHECK_FOR(sig, siginterrupt(sig, 1) == 0 && !(action_of(sig).sa_flags & SA_RESTART));
        CHECK_FOR(sig, signal(sig, count_signal) == count_signal);
        CHECK_FOR(sig, !(action_of(sig).sa_flags & SA_RESTART) == !ON_MUSL); /* musl forgets */
        CHECK_FOR(sig, sigset(sig, SIG_HOLD) == count_signal && is_blocked(sig));
        CHECK_FOR(sig, sigset(sig, SIG_DFL) == SIG_HOLD && !is_blocked(sig));
        CHECK_FOR(sig, sigignore(sig) == 0 && action_of(sig).sa_handler == SIG_IGN);
        CHECK_FOR(sig, raise(sig) == 0);
    }
    burn_cpu(0.2);
    return ok();
}
