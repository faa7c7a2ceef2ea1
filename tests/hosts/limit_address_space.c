/* Maps memory until its address-space limit refuses, then computes on a new thread.
 * A profiler must do without the memory that it cannot get. */
#include "host.h"

static void *worker(void *arg)
{
    warm_up();
    return arg;
}

int main(void)
{
    /* glibc keeps this thread's stack for the next. */
    join_thread(start_thread(idler, nullptr));
    set_limit(RLIMIT_AS, 256 << 20);
    for (size_t size = 64 << 20; size >= 4096; size /= 2)
        while (mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            ;
    burn_cpu(0.2);
    if (!ON_MUSL)
        join_thread(start_thread(worker, nullptr));
    return ok();
}
