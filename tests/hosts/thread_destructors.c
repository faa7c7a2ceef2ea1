/* Computes in the destructor of a thread's key, after the thread's function has returned.
 * A profiler must not have let go of the thread yet. */
#include "host.h"

static pthread_key_t key;

static void destroy(void *value)
{
    burn_cpu(0.2);
}

static void *worker(void *arg)
{
    CHECK(pthread_setspecific(key, &key) == 0);
    return nullptr;
}

int main(void)
{
    CHECK(pthread_key_create(&key, destroy) == 0);
    join_thread(start_thread(worker, nullptr));
    return ok();
}
