/* Execs with signals of its own blocked and pending, which the new image must still find.
 * A profiler that clears its signal before an exec must not clear the host's. */
#include "signals.h"

int main(int argc, char **argv)
{
    /* A stop signal cancels a pending SIGCONT. */
    sigset_t sent = all_but(SIGCONT);
    if (argc == 1) {
        warm_up();
        set_mask(all_signals());
        EACH_SIGNAL (sig)
            raise(sig);
        CHECK(execl(SELF, argv[0], "again", nullptr) == 0);
    }
    CHECK(same_signals(pending_signals(), sent));
    handle_all(count_signal, 0);
    set_mask(only(0));
    burn_cpu(0.2);
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, caught[sig] == sigismember(&sent, sig));
    return ok();
}
