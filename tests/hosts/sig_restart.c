/* Interrupts a blocked read with each signal, with and without SA_RESTART.
 * A profiler must leave that choice to the host. */
#include "signals.h"

static int ends[2];
static volatile int finished;
static pthread_t reader;

static void *interrupt(void *arg)
{
    int sig = *(int *)arg, restarts = action_of(sig).sa_flags & SA_RESTART;
    for (int i = 0; !finished && i < (restarts ? 3 : 5000); i++) {
        usleep(500);
        pthread_kill(reader, sig);
    }
    CHECK(finished || write(ends[1], "x", 1) == 1);
    return nullptr;
}

static ssize_t interrupted_read(int sig, int flags)
{
    char byte;
    handle(sig, count_signal, flags);
    finished = 0;
    pthread_t t = start_thread(interrupt, &sig);
    ssize_t got = read(ends[0], &byte, 1);
    CHECK_FOR(sig, got == 1 || errno == EINTR);
    finished = 1;
    join_thread(t);
    return got;
}

int main(void)
{
    reader = pthread_self();
    CHECK(pipe(ends) == 0);
    warm_up();
    EACH_SIGNAL (sig) {
        CHECK_FOR(sig, interrupted_read(sig, SA_RESTART) == 1);
        CHECK_FOR(sig, interrupted_read(sig, 0) == -1);
    }
    burn_cpu(0.2);
    return ok();
}
