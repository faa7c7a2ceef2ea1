/* Confines every thread at once, while they compute, to four system calls.
 * A profiler must stop making its own on the other threads too. */
#include "filter.h"

enum { THREADS = 3 };
static _Atomic int started, confined, finished;

static void *worker(void *arg)
{
    for (started++; !confined;)
        multiply(1000);
    burn_cpu(0.07);
    for (finished++;;)
        multiply(1000);
    return nullptr;
}

int main(void)
{
    for (int i = 0; i < THREADS; i++)
        start_thread(worker, nullptr);
    while (started < THREADS)
        usleep(1000);
    filter_install(BARE_FILTER(SECCOMP_RET_KILL_PROCESS), BY_SECCOMP_TSYNC);
    for (confined = 1; finished < THREADS;)
        multiply(1000);
    return ok();
}
