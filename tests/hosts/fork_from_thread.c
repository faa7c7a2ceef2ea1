/* Forks from a second thread, and from a signal handler, while another thread is being sampled.
 * A profiler must carry on in a child whose only thread was not the main one. burns: 0.1 */
#include "signals.h"

static volatile int done;

static void child(int arg)
{
    burn_cpu(0.01);
    join_thread(start_thread(idler, nullptr));
}

static void handler(int sig)
{
    CHECK(in_child(child, 0) == 0);
}

static void *forker(void *arg)
{
    for (int i = 0; i < 15; i++) {
        CHECK(in_child(child, 0) == 0);
        raise(SIGUSR1);
    }
    done = 1;
    return nullptr;
}

int main(void)
{
    handle(SIGUSR1, handler, SA_ONSTACK);
    pthread_t t = start_thread(forker, nullptr);
    while (!done)
        multiply(1000);
    join_thread(t);
    return ok();
}
