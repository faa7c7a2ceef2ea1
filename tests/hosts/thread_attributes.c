/* Reads back its threads' attributes, counts its threads, and asks for one that cannot be made.
 * A profiler must change no attribute, add no thread, and pass on the error. */
#include "host.h"

enum { STACK = 256 << 10 };

static void *worker(void *arg)
{
    pthread_attr_t attr;
    size_t size;
    char name[16];
    CHECK(pthread_getattr_np(pthread_self(), &attr) == 0);
    CHECK(pthread_attr_getstacksize(&attr, &size) == 0 && size >= STACK);
    CHECK(size - STACK < (ON_MUSL ? 4096 : 1)); /* musl adds the rest of a page */
    CHECK(pthread_setname_np(pthread_self(), "named") == 0);
    burn_cpu(0.2);
    CHECK(pthread_getname_np(pthread_self(), name, sizeof name) == 0 && !strcmp(name, "named"));
    const char *sampled = getenv("PMUSHIM_SAMPLE");
    CHECK(count_entries("/proc/self/task") == (sampled && strstr(sampled, "wall") ? 3 : 2));
    return arg;
}

int main(void)
{
    pthread_t t;
    pthread_attr_t attr;
    CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, 1UL << 60) == 0);
    for (int i = 0; i < 100; i++)
        CHECK(pthread_create(&t, &attr, idler, nullptr) == EAGAIN);
    CHECK(pthread_attr_setstacksize(&attr, STACK) == 0);
    CHECK(pthread_create(&t, &attr, worker, "done") == 0 && join_thread(t) != nullptr);
    return ok();
}
