/* A vfork child resets signals and closes descriptors before exec, as Python's subprocess does.
 * A profiler must not apply any of that to the parent, whose memory the child shares. */
#include "signals.h"

int main(void)
{
    handle_all(count_signal, SA_RESTART);
    warm_up();
    set_mask(all_signals());
    pid_t pid = vfork();
    if (pid == 0) {
        handle_all(SIG_DFL, 0);
        set_mask(only(0));
        closefrom(3);
        _exit(execl("/bin/sh", "sh", "-c", "exit 7", nullptr));
    }
    CHECK(wait_status(pid) == 7 && same_signals(current_mask(), all_signals()));
    set_mask(only(0));
    caught[SIGCHLD] = 0;
    burn_cpu(0.2);
    EACH_SIGNAL (sig)
        raise(sig);
    check_each_caught(1);
    return ok();
}
