/* Runs a task by clone that shares its memory and its thread-local storage, as leak checkers do.
 * A profiler must not mistake that task for the thread that made it. */
#include "signals.h"
#include <sched.h>

static int task(void *arg)
{
    set_mask(all_signals());
    handle_all(SIG_IGN, 0);
    warm_up();
    _exit(7);
}

int main(void)
{
    warm_up();
    pid_t pid =
        clone(task, guarded(256 << 10) + (256 << 10), CLONE_VM | CLONE_FILES | SIGCHLD, nullptr);
    CHECK(wait_status(pid) == 7 && same_signals(current_mask(), only(0)));
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, sig < SIGILL || action_of(sig).sa_handler == SIG_DFL);
    burn_cpu(0.2);
    return ok();
}
