/* Raises each signal thousands of times, and counts on its handler having run when raise returns.
 * A profiler's pending signal must not swallow the host's signal of the same number. */
#include "signals.h"

int main(void)
{
    enum { ROUNDS = 1500 };
    handle_all(count_signal, 0);
    warm_up();
    for (int round = 1; round <= ROUNDS; round++)
        EACH_SIGNAL (sig)
            CHECK_FOR(sig, raise(sig) == 0 && caught[sig] == round);
    burn_cpu(0.2);
    check_each_caught(ROUNDS);
    return ok();
}
