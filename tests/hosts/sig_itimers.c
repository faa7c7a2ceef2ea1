/* Runs all three interval timers, as gprof and interpreters do.
 * A profiler must not take, reset or add to them. */
#include "signals.h"
#include <sys/time.h>

int main(void)
{
    int timers[] = {ITIMER_REAL, ITIMER_VIRTUAL, ITIMER_PROF};
    struct itimerval often = {{0, 20000}, {0, 20000}}, old;
    handle_all(count_signal, SA_RESTART);
    for (int i = 0; i < COUNT(timers); i++) {
        CHECK(setitimer(timers[i], &often, &old) == 0);
        CHECK(!timerisset(&old.it_value) && !timerisset(&old.it_interval));
    }
    burn_cpu(0.2);
    while (caught[SIGALRM] < 5 || caught[SIGVTALRM] < 5 || caught[SIGPROF] < 5) {
        CHECK(cpu_now() < 10);
        spin(0.01);
    }
    for (int i = 0; i < COUNT(timers); i++)
        CHECK(getitimer(timers[i], &old) == 0 && old.it_interval.tv_usec == 20000);
    CHECK(caught[SIGPROF] < 50 * cpu_now() * 3);
    return ok();
}
