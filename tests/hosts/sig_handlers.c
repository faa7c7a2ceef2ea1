/* Handles every signal, and sends itself each in five ways.
 * A profiler must pass each on once, with its siginfo, and add none of its own. */
#include "signals.h"

static volatile siginfo_t last;

static void handler(int sig, siginfo_t *info, void *context)
{
    CHECK(context && info->si_signo == sig);
    last = *info;
    count_signal(sig);
}

static int arrived(int sig, int count, int code)
{
    return caught[sig] == count && last.si_code == code && last.si_pid == getpid();
}

int main(void)
{
    union sigval value = {.sival_int = 42};
    EACH_SIGNAL (sig)
        handle_info(sig, handler, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, raise(sig) == 0 && arrived(sig, 1, SI_TKILL));
        CHECK_FOR(sig, kill(getpid(), sig) == 0 && arrived(sig, 2, SI_USER));
        CHECK_FOR(sig, pthread_kill(pthread_self(), sig) == 0 && arrived(sig, 3, SI_TKILL));
        CHECK_FOR(sig, sigqueue(getpid(), sig, value) == 0 && arrived(sig, 4, SI_QUEUE));
        CHECK_FOR(sig,
                  pthread_sigqueue(pthread_self(), sig, value) == 0 && arrived(sig, 5, SI_QUEUE));
        CHECK_FOR(sig, last.si_value.sival_int == 42);
    }
    burn_cpu(0.2);
    check_each_caught(5);
    return ok();
}
