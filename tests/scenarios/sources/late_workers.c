/* A library whose destructor runs 0.75 s of short threads. */
#include "tests/hosts/host.h"

static void *work(void *unused)
{
    burn_cpu(0.0025);
    return unused;
}

[[gnu::destructor]] static void finish(void)
{
    for (int i = 0; i < 300; i++)
        join_thread(start_thread(work, nullptr));
}
