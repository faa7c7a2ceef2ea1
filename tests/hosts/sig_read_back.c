/* Reads every action and its mask before and after setting them, and makes bad calls.
 * A profiler must show the host only what the host set, and fail as libc does. */
#include "signals.h"

static void check_action(int sig)
{
    int flags = SA_RESTART | SA_NODEFER | SA_ONSTACK | SA_SIGINFO;
    struct sigaction first = action_of(sig), old;
    CHECK_FOR(sig, first.sa_handler == SIG_DFL || first.sa_handler == SIG_IGN);
    CHECK_FOR(sig, !(first.sa_flags & flags) && same_signals(first.sa_mask, only(0)));

    struct sigaction mine = {
        .sa_handler = count_signal, .sa_mask = all_but(sig), .sa_flags = SA_RESTART};
    CHECK_FOR(sig, sigaction(sig, &mine, &old) == 0 && old.sa_handler == first.sa_handler);
    CHECK_FOR(sig, sigaction(sig, &first, &old) == 0 && old.sa_handler == count_signal);
    CHECK_FOR(sig, (old.sa_flags & flags) == SA_RESTART && same_signals(old.sa_mask, mine.sa_mask));
    CHECK_FOR(sig, sigaction(sig, nullptr, nullptr) == 0);
}

static void check_mask(int sig)
{
    sigset_t one = only(sig), old;
    CHECK_FOR(sig, sigprocmask(SIG_BLOCK, &one, &old) == 0 && same_signals(old, only(0)));
    CHECK_FOR(sig, sigprocmask(-1, &one, nullptr) == -1 && errno == EINVAL);
    CHECK_FOR(sig, pthread_sigmask(-1, &one, nullptr) == EINVAL);
    CHECK_FOR(sig, pthread_sigmask(SIG_UNBLOCK, &one, &old) == 0 && same_signals(old, only(sig)));
    CHECK_FOR(sig, same_signals(one, only(sig)) && same_signals(current_mask(), only(0)));
}

int main(void)
{
    CHECK(same_signals(current_mask(), only(0)));
    warm_up();
    EACH_SIGNAL (sig) {
        check_action(sig);
        check_mask(sig);
    }
    int bad[] = {-1, 0, SIGKILL, SIGSTOP, NSIG, 1000};
    for (int i = 0; i < COUNT(bad); i++) {
        CHECK(sigaction(bad[i], &(struct sigaction){.sa_handler = SIG_IGN}, nullptr) == -1 &&
              errno == EINVAL);
        CHECK(signal(bad[i], count_signal) == SIG_ERR && errno == EINVAL);
    }
    burn_cpu(0.2);
    return ok();
}
