/* Throws on several threads, then leaves each by pthread_exit through a destructor.
 * A profiler must not deadlock with the exception unwinder or stand in for it. */
#include "host.h"
#include <atomic>
#include <stdexcept>

static std::atomic<int> live;

struct Guard {
    Guard()
    {
        live++;
    }
    ~Guard()
    {
        live--;
    }
};

static KEEP_FRAME void descend(int depth)
{
    Guard guard;
    if (depth == 0)
        throw std::runtime_error("bottom");
    descend(depth - 1);
}

static void *worker(void *arg)
{
    Guard guard;
    for (double end = cpu_now() + 0.07; cpu_now() < end;) {
        try {
            descend(8);
            CHECK(!"thrown");
        } catch (const std::runtime_error &) {
        }
    }
    pthread_exit(arg);
}

int main()
{
    pthread_t threads[3];
    for (pthread_t &t : threads)
        t = start_thread(worker, &t);
    burn_cpu(0.3);
    for (pthread_t &t : threads)
        CHECK(join_thread(t) == &t);
    CHECK(live == 0);
    return ok();
}
