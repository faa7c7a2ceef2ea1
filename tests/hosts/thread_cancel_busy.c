/* Cancels busy threads: at any instruction, and at a cancellation point that comes much later.
 * A profiler must not be cancelled half-way through a sample, nor act on the request itself. */
#include "host.h"
#include <semaphore.h>

static sem_t started;
static int cleaned, finished;

static void cleanup(void *arg)
{
    cleaned++;
}

static void *anywhere(void *arg)
{
    pthread_cleanup_push(cleanup, nullptr);
    sem_post(&started);
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
    for (;;)
        multiply(1000);
    pthread_cleanup_pop(0);
    return nullptr;
}

static void *deferred(void *arg)
{
    pthread_cancel(pthread_self());
    burn_cpu(0.2);
    finished = 1;
    pthread_testcancel();
    return nullptr;
}

int main(void)
{
    sem_init(&started, 0, 0);
    for (int i = 0; i < 30; i++) {
        pthread_t t = start_thread(anywhere, nullptr);
        CHECK(sem_wait(&started) == 0);
        usleep(i * 400);
        CHECK(pthread_cancel(t) == 0 && join_thread(t) == PTHREAD_CANCELED);
    }
    CHECK(cleaned == 30);
    CHECK(join_thread(start_thread(deferred, nullptr)) == PTHREAD_CANCELED && finished);
    return ok();
}
