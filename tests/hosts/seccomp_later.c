/* Installs a filter that kills for the debugging calls, in each way, then starts threads and
 * children. A profiler must stop making those calls, and measure by what is left. burns: 0.4 */
#include "filter.h"

static void child(int arg)
{
    burn_cpu(0.05);
}

static void *worker(void *arg)
{
    burn_cpu(0.05);
    return nullptr;
}

static void confine(int way)
{
    warm_up();
    filter_install(DEBUG_FILTER(SECCOMP_RET_KILL_PROCESS), way);
    join_thread(start_thread(worker, nullptr));
    exit(in_child(child, 0));
}

int main(void)
{
    for (int way = BY_PRCTL; way <= BY_SECCOMP_TSYNC; way++)
        CHECK(in_child(confine, way) == 0);
    return ok();
}
