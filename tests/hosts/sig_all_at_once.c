/* Unblocks every signal at once while each is pending, with handlers that ask for an alternate
 * stack that it does not have, as Python's do. A profiler must not let the frames pile up on its
 * own. */
#include "signals.h"

int main(void)
{
    warm_up();
    for (int round = 1; round <= 20; round++) {
        handle_all(count_signal, round % 2 ? SA_ONSTACK : 0);
        set_mask(all_signals());
        EACH_SIGNAL (sig)
            if (sig != SIGCONT)
                raise(sig);
        set_mask(only(0));
        EACH_SIGNAL (sig)
            CHECK_FOR(sig, sig == SIGCONT || caught[sig] == round);
    }
    burn_cpu(0.2);
    return ok();
}
