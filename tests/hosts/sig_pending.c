/* Keeps each signal blocked and pending while it computes, then unblocks or discards it.
 * A profiler must deliver it once and only then, and measure again afterwards. */
#include "signals.h"

int main(void)
{
    handle_all(count_signal, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        set_mask(only(sig));
        CHECK_FOR(sig, kill(getpid(), sig) == 0);
        spin(0.002);
        CHECK_FOR(sig, caught[sig] == 0 && same_signals(pending_signals(), only(sig)));
        set_mask(only(0));
        CHECK_FOR(sig, caught[sig] == 1);

        set_mask(only(sig));
        CHECK_FOR(sig, raise(sig) == 0 && signal(sig, SIG_IGN) == count_signal);
        CHECK_FOR(sig, same_signals(pending_signals(), only(0)));
        handle(sig, count_signal, 0);
        set_mask(only(0));
    }
    burn_cpu(0.2);
    check_each_caught(1);
    return ok();
}
