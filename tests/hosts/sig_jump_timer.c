/* A fast timer's handler jumps out of whatever was running, as a timeout in a shell does.
 * A profiler must not be left half-way through a sample. */
#include "signals.h"
#include <setjmp.h>
#include <sys/time.h>

static sigjmp_buf top;

static void escape(int sig)
{
    count_signal(sig);
    siglongjmp(top, 1);
}

int main(void)
{
    warm_up();
    handle(SIGALRM, escape, 0);
    sigsetjmp(top, 1);
    if (caught[SIGALRM] < 1000) {
        CHECK(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 100}}, nullptr) == 0);
        spin(10);
    }
    CHECK(caught[SIGALRM] == 1000);
    burn_cpu(0.2);
    return ok();
}
