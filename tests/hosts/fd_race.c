/* Closes and reopens its lowest descriptor, as a redirection does, while threads start and compute.
 * A profiler must not borrow that number in between, even for a moment. burns: 0.1 */
#include "host.h"

static volatile int done;

static void *brief(void *arg)
{
    burn_cpu(0.01);
    return nullptr;
}

static void *starter(void *arg)
{
    for (int i = 0; i < 20; i++)
        join_thread(start_thread(brief, nullptr));
    done = 1;
    return nullptr;
}

int main(void)
{
    pthread_t t = start_thread(starter, nullptr);
    while (!done)
        CHECK(close(0) == 0 && open("/dev/null", O_RDONLY) == 0);
    join_thread(t);
    return ok();
}
