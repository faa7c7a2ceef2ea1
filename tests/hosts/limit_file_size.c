/* Forbids itself any file, as sandboxed helpers do, then computes and forks.
 * A profiler must not bring SIGXFSZ down on it. */
#include "host.h"

static void child(int arg)
{
    warm_up();
}

int main(void)
{
    burn_cpu(0.2);
    set_limit(RLIMIT_FSIZE, 0);
    for (int i = 0; i < 3000; i++)
        join_thread(start_thread(idler, nullptr));
    CHECK(in_child(child, 0) == 0);
    return ok();
}
