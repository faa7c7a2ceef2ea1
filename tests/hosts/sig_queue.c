/* Queues thousands of real-time signals at a busy thread.
 * A profiler must lose none and keep their order. */
#include "signals.h"

enum { SENT = 5000 };

static void handler(int sig, siginfo_t *info, void *context)
{
    CHECK(info->si_value.sival_int == caught[sig]);
    count_signal(sig);
}

static void *receiver(void *arg)
{
    burn_cpu(0.2);
    while (caught[SIGRTMIN] < SENT)
        CHECK(cpu_now() < 20);
    burn_cpu(0.06); /* for the kernel's part of that, which a ring in user mode does not see */
    return nullptr;
}

int main(void)
{
    handle_info(SIGRTMIN, handler, 0);
    pthread_t t = start_thread(receiver, nullptr);
    for (int i = 0; i < SENT; i++) {
        while ((errno = pthread_sigqueue(t, SIGRTMIN, (union sigval){.sival_int = i})))
            CHECK(errno == EAGAIN);
        multiply(10000);
    }
    join_thread(t);
    return ok();
}
