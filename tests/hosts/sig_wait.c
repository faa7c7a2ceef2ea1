/* Blocks everything, and takes each signal with sigwait, sigwaitinfo and sigtimedwait.
 * A profiler must hand over the host's signals, and never one of its own. */
#include "signals.h"

int main(void)
{
    sigset_t all = all_signals();
    struct timespec zero = {};
    siginfo_t info;
    int got;
    set_mask(all);
    warm_up();
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, kill(getpid(), sig) == 0 && sigwait(&all, &got) == 0 && got == sig);
        CHECK_FOR(sig, sigqueue(getpid(), sig, (union sigval){.sival_int = 7}) == 0);
        CHECK_FOR(sig, sigwaitinfo(&all, &info) == sig && info.si_value.sival_int == 7);
        CHECK_FOR(sig, raise(sig) == 0 && sigtimedwait(&all, &info, &zero) == sig);
        CHECK_FOR(sig, info.si_pid == getpid());
    }
    for (double end = cpu_now() + 0.05; cpu_now() < end;)
        CHECK(sigtimedwait(&all, &info, &zero) == -1 && errno == EAGAIN);
    burn_cpu(0.2);
    CHECK(sigtimedwait(&all, &info, &(struct timespec){0, 1000000}) == -1 && errno == EAGAIN);
    return ok();
}
