/* Reads its descriptor limit while threads start.
 * A profiler must not raise that limit for its own descriptors where another thread can see it. */
#include "host.h"

enum { LIMIT = 512 };

static volatile int done;

static void *starter(void *arg)
{
    for (int i = 0; i < 200; i++)
        join_thread(start_thread(idler, nullptr));
    done = 1;
    return arg;
}

int main(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = LIMIT;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    pthread_t t = start_thread(starter, nullptr);
    while (!done)
        CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur == LIMIT);
    join_thread(t);
    burn_cpu(0.2);
    return ok();
}
