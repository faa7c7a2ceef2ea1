/* Computes inside a handler that blocks every signal.
 * A profiler must sample there too. */
#include "signals.h"

static void handler(int sig)
{
    burn_cpu(0.2);
    CHECK(same_signals(current_mask(), all_signals()) && same_signals(pending_signals(), only(0)));
    count_signal(sig);
}

int main(void)
{
    struct sigaction action = {.sa_handler = handler, .sa_mask = all_signals()};
    CHECK(sigaction(SIGUSR1, &action, nullptr) == 0 && raise(SIGUSR1) == 0 && caught[SIGUSR1] == 1);
    CHECK(same_signals(current_mask(), only(0)));
    return ok();
}
