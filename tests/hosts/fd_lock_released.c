/* Counts on fclose giving up a file's lock at once, while threads come and go.
 * A profiler must hold no copy of the descriptor. */
#include "host.h"
#include <stdatomic.h>
#include <sys/file.h>

enum { THREADS = 60 };
static atomic_int ended;

static void *linger(void *arg)
{
    usleep(101000);
    ended++;
    return arg;
}

static void *start_them(void *arg)
{
    for (int i = 0; i < THREADS; i++, usleep(500))
        CHECK(pthread_detach(start_thread(linger, nullptr)) == 0);
    return arg;
}

int main(void)
{
    warm_up();
    pthread_t starter = start_thread(start_them, nullptr);
    usleep(95000);
    do {
        FILE *file = fopen("lock", "a");
        CHECK(file && flock(fileno(file), LOCK_EX | LOCK_NB) == 0 && fclose(file) == 0);
    } while (ended < THREADS);
    join_thread(starter);
    burn_cpu(0.2);
    return ok();
}
