/* Checks the mask inside its handlers under sa_mask, SA_NODEFER and SA_RESETHAND.
 * A profiler that calls the host's handler must do all that the kernel would. */
#include "signals.h"

static volatile sigset_t inside;
static volatile int depth, deepest;

static void raise_again(int sig)
{
    inside = current_mask();
    if (++depth > deepest)
        deepest = depth;
    if (++caught[sig] == 1)
        raise(sig);
    depth--;
}

static void check(int sig, int flags, sigset_t mask, sigset_t wanted, int wanted_depth)
{
    struct sigaction action = {.sa_handler = raise_again, .sa_flags = flags, .sa_mask = mask};
    caught[sig] = deepest = 0;
    CHECK_FOR(sig, sigaction(sig, &action, nullptr) == 0 && raise(sig) == 0);
    CHECK_FOR(sig, caught[sig] == 2 && deepest == wanted_depth && same_signals(inside, wanted));
    CHECK_FOR(sig, same_signals(current_mask(), only(0)));
}

int main(void)
{
    warm_up();
    EACH_SIGNAL (sig) {
        check(sig, 0, only(0), only(sig), 1);
        check(sig, SA_NODEFER, only(0), only(0), 2);
        check(sig, SA_NODEFER, only(sig), only(sig), 1);
        check(sig, 0, all_signals(), all_signals(), 1);
        handle(sig, count_signal, SA_RESETHAND);
        CHECK_FOR(sig, raise(sig) == 0 && caught[sig] == 3 && action_of(sig).sa_handler == SIG_DFL);
    }
    burn_cpu(0.2);
    return ok();
}
