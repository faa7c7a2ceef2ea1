/* Has a timer of its own on every signal, each with its own value.
 * A profiler must not take another timer's signal for its own. */
#include "signals.h"

static void handler(int sig, siginfo_t *info, void *context)
{
    CHECK_FOR(sig, info->si_code == SI_TIMER && info->si_value.sival_int == sig);
    count_signal(sig);
}

int main(void)
{
    warm_up();
    EACH_SIGNAL (sig) {
        timer_t timer;
        struct sigevent event = {
            .sigev_notify = SIGEV_SIGNAL, .sigev_signo = sig, .sigev_value.sival_int = sig};
        handle_info(sig, handler, 0);
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
        CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 500000}}, nullptr) == 0);
        while (!caught[sig])
            CHECK_FOR(sig, cpu_now() < 10);
        CHECK(timer_delete(timer) == 0);
    }
    burn_cpu(0.2);
    check_each_caught(1);
    return ok();
}
