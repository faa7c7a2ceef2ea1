/* Computes only in callbacks on threads that libc starts for aio and message queues.
 * A profiler must not miss them. */
#include "host.h"
#include <aio.h>
#include <mqueue.h>
#include <semaphore.h>

static sem_t finished;

static void callback(union sigval value)
{
    burn_cpu(0.1);
    sem_post(&finished);
}

int main(void)
{
    char byte, name[64];
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = callback};
    struct aiocb request = {.aio_fildes = open("/dev/zero", O_RDONLY),
                            .aio_buf = &byte,
                            .aio_nbytes = 1,
                            .aio_sigevent = event};
    sem_init(&finished, 0, 0);
    CHECK(aio_read(&request) == 0 && sem_wait(&finished) == 0 && aio_return(&request) == 1);
    CHECK(request.aio_sigevent.sigev_notify_function == callback);

    snprintf(name, sizeof name, "/pmushim-host-%d", getpid());
    mqd_t queue = mq_open(name, O_RDWR | O_CREAT | O_EXCL, 0600, nullptr);
    if (queue < 0)
        skip("no message queues");
    CHECK(mq_unlink(name) == 0 && mq_notify(queue, &event) == 0);
    CHECK(mq_send(queue, "x", 1, 0) == 0 && sem_wait(&finished) == 0);
    return ok();
}
