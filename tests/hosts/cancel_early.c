/* Cancels 300 threads the moment they are created; each must still reach its own code.
 * A profiler must add no cancellation point, and leak no lock or descriptor per thread. */
#include "host.h"

static int cleaned;

static void cleanup(void *arg)
{
    cleaned++;
}

static void *worker(void *arg)
{
    pthread_cleanup_push(cleanup, nullptr);
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return nullptr;
}

int main(void)
{
    burn_cpu(0.3);
    int before = count_entries("/proc/self/fd");
    for (int i = 0; i < 300; i++) {
        pthread_t t = start_thread(worker, nullptr);
        CHECK(pthread_cancel(t) == 0);
        CHECK(join_thread(t) == PTHREAD_CANCELED);
    }
    CHECK(cleaned == 300);
    CHECK(count_entries("/proc/self/fd") <= before + 16);
    return ok();
}
