/* Usage: known_loops MILLIONS...
 * Starts a thread for each argument, named loop-MILLIONS, that runs so many instructions. */
#include "tests/arm/count_down.h"

static void *work(void *millions)
{
    char name[16];
    snprintf(name, sizeof name, "loop-%s", (char *)millions);
    pthread_setname_np(pthread_self(), name);
    count_down(strtol(millions, nullptr, 10) * 1000000);
    return nullptr;
}

int main(int argc, char **argv)
{
    pthread_t threads[8];
    CHECK(argc <= COUNT(threads));
    for (int i = 1; i < argc; i++)
        threads[i] = start_thread(work, argv[i]);
    for (int i = 1; i < argc; i++)
        join_thread(threads[i]);
    return 0;
}
