/* Forks workers while another thread keeps starting threads; only the workers compute.
 * A profiler must follow the children and must not hand them a held lock. */
#include "host.h"
#include <stdatomic.h>

static atomic_int stop;

static void *nothing(void *arg)
{
    return arg;
}

static void *churn(void *arg)
{
    while (!stop) {
        join_thread(start_thread(nothing, nullptr));
        usleep(1000);
    }
    return nullptr;
}

static void *compute(void *arg)
{
    burn_cpu(0.05);
    return nullptr;
}

int main(void)
{
    pthread_t t = start_thread(churn, nullptr);
    for (int i = 0; i < 3; i++) {
        pid_t pid = fork();
        if (pid == 0) {
            burn_cpu(0.05);
            join_thread(start_thread(compute, nullptr));
            exit(0);
        }
        CHECK(wait_status(pid) == 0);
    }
    stop = 1;
    join_thread(t);
    return ok();
}
