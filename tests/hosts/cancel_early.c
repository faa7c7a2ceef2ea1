/* Cancels 300 threads the moment they are created; each must still reach its own code.
 * A profiler must add no cancellation point, and leak no lock or descriptor per thread. */
#include "host.h"
#include <dirent.h>

static int cleaned;

static void cleanup(void *arg)
{
    cleaned++;
}

static void *worker(void *arg)
{
    pthread_cleanup_push(cleanup, NULL);
    for (;;)
        pause();
    pthread_cleanup_pop(0);
    return NULL;
}

static int open_files(void)
{
    int n = 0;
    DIR *d = opendir("/proc/self/fd");
    CHECK(d);
    while (readdir(d))
        n++;
    closedir(d);
    return n;
}

int main(void)
{
    burn_cpu(0.3);
    int before = open_files();
    for (int i = 0; i < 300; i++) {
        pthread_t t = start_thread(worker, NULL);
        CHECK(pthread_cancel(t) == 0);
        CHECK(join_thread(t) == PTHREAD_CANCELED);
    }
    CHECK(cleaned == 300);
    CHECK(open_files() <= before + 16);
    return ok();
}
