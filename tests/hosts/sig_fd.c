/* Takes every signal from a signalfd in an event loop.
 * A profiler must let the host's signals reach it, and keep its own out. */
#include "signals.h"
#include <poll.h>
#include <sys/signalfd.h>

int main(void)
{
    struct signalfd_siginfo info;
    sigset_t all = all_signals();
    set_mask(all);
    struct pollfd ready = {signalfd(-1, &all, SFD_NONBLOCK), POLLIN, 0};
    CHECK(ready.fd >= 0);
    for (double end = cpu_now() + 0.05; cpu_now() < end;)
        CHECK(read(ready.fd, &info, sizeof info) == -1 && errno == EAGAIN);
    burn_cpu(0.2);
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, poll(&ready, 1, 0) == 0);
        CHECK_FOR(sig, kill(getpid(), sig) == 0 && poll(&ready, 1, 5000) == 1);
        CHECK_FOR(sig, read(ready.fd, &info, sizeof info) == sizeof info);
        CHECK_FOR(sig, (int)info.ssi_signo == sig && (pid_t)info.ssi_pid == getpid());
    }
    return ok();
}
