/* Expects the lowest free descriptor while new threads run long enough to be given a ring. */
#include "host.h"
#include <stdatomic.h>

enum { ROUNDS = 12 };
static atomic_int begun, ended;

static void *work(void *arg)
{
    begun++;
    for (struct timespec used = {}; used.tv_nsec < 9000000;)
        CHECK(clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used) == 0);
    ended++;
    return arg;
}

int main(void)
{
    warm_up();
    for (int round = 0; round < ROUNDS; round++) {
        pthread_t thread = start_thread(work, nullptr);
        while (begun == round) /* perf counters are opened before this; see docs/limits.md */
            sched_yield();
        while (ended == round)
            CHECK(open("/dev/null", O_RDONLY) == 3 && close(3) == 0);
        join_thread(thread);
    }
    burn_cpu(0.2);
    return ok();
}
