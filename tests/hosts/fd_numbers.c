/* Expects each new descriptor to have the lowest free number, and to fit in select's set.
 * A profiler must keep its own above them, however many threads it follows. */
#include "host.h"
#include <sys/select.h>

enum { THREADS = 300, FILES = 896 }; /* counters may take the last eighth of a limit of 1,024 */
static pthread_barrier_t gate;

static void *waiter(void *arg)
{
    pthread_barrier_wait(&gate);
    pthread_barrier_wait(&gate);
    return nullptr;
}

int main(void)
{
    pthread_t threads[THREADS];
    fd_set set;
    FD_ZERO(&set);
    warm_up();
    pthread_barrier_init(&gate, nullptr, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        threads[i] = start_thread(waiter, nullptr);
    pthread_barrier_wait(&gate);
    for (int fd = 3; fd < FILES; fd++) {
        CHECK(open("/dev/null", O_RDONLY) == fd);
        FD_SET(fd, &set);
    }
    CHECK(select(FILES, &set, nullptr, nullptr, nullptr) == FILES - 3);
    pthread_barrier_wait(&gate);
    for (int i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    burn_cpu(0.2);
    return ok();
}
