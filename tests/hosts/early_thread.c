/* Starts its only busy thread before any library constructor has run.
 * A profiler must cope with pthread_create before its own start-up, and see the thread. */
#include "host.h"

static pthread_t early;

static void *worker(void *arg)
{
    burn_cpu(0.3);
    return &early;
}

static void before_constructors(void)
{
    early = start_thread(worker, nullptr);
}

EARLIEST static void (*hook)(void) = before_constructors;

int main(void)
{
    CHECK(join_thread(early) == &early);
    return ok();
}
