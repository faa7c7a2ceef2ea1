/* Blocks and waits through sighold, sigblock, sigsetmask and sigpause.
 * A profiler must keep the meaning of each, and keep measuring. */
#include "signals.h"
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

int main(void)
{
    handle_all(count_signal, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, sighold(sig) == 0 && is_blocked(sig) && raise(sig) == 0 && !caught[sig]);
        CHECK_FOR(sig, sigpause(sig) == -1 && errno == EINTR && caught[sig] == 1);
        CHECK_FOR(sig, is_blocked(sig) && sigrelse(sig) == 0 && !is_blocked(sig));
#if !ON_MUSL
        if (sig > SIGSYS)
            continue;
        int bit = 1 << (sig - 1);
        CHECK_FOR(sig, sigblock(bit) == 0 && sigblock(0) == bit && is_blocked(sig));
        CHECK_FOR(sig, raise(sig) == 0 && caught[sig] == 1);
        CHECK_FOR(sig, sigsetmask(0) == bit && caught[sig] == 2);
#endif
    }
#if !ON_MUSL
    sigsetmask(~0);
#endif
    burn_cpu(0.1);
    EACH_SIGNAL (sig)
        sighold(sig);
    burn_cpu(0.1);
    CHECK(same_signals(pending_signals(), only(0)));
    return ok();
}
