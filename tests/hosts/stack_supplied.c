/* Supplies its threads' stacks, and unmaps each as soon as the thread is joined.
 * A profiler must find their bounds, and keep nothing in them. */
#include "host.h"

static void *worker(void *arg)
{
    burn_cpu(0.05);
    return nullptr;
}

int main(void)
{
    for (size_t size = 128 << 10; size <= 1 << 20; size *= 2) {
        pthread_t t;
        pthread_attr_t attr;
        char *stack = guarded(size);
        CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setstack(&attr, stack, size) == 0);
        CHECK(pthread_create(&t, &attr, worker, nullptr) == 0);
        join_thread(t);
        CHECK(mprotect(stack, size, PROT_NONE) == 0);
    }
    return ok();
}
