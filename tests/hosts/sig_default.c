/* Sends each signal to a child that has left it at its default action.
 * A profiler's handler must not save the child, nor change what it dies of. */
#include "signals.h"

static void die_of(int sig)
{
    set_mask(only(sig));
    kill(getpid(), sig);
    set_mask(only(0));
}

static void die_at_once(int sig)
{
    raise(sig);
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        if (sig == SIGTSTP || sig == SIGTTIN || sig == SIGTTOU ||
            action_of(sig).sa_handler == SIG_IGN)
            continue;
        int harmless = sig == SIGCHLD || sig == SIGCONT || sig == SIGURG || sig == SIGWINCH;
        CHECK_FOR(sig, in_child(die_of, sig) == (harmless ? 0 : 128 + sig));
        CHECK_FOR(sig, in_child(die_at_once, sig) == (harmless ? 0 : 128 + sig));
    }
    raise(SIGURG);
    raise(SIGWINCH);
    burn_cpu(0.2);
    return ok();
}
