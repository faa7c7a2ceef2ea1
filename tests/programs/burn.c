/* Usage: burn SECONDS [unseen]
 * Burns that much CPU time, then prints the nanoseconds that the process has used. With "unseen"
 * it burns on a thread that no preloaded library is told of. */
#include "tests/hosts/host.h"
#include <dlfcn.h>

static void *work(void *seconds)
{
    burn_cpu(strtod(seconds, nullptr));
    return nullptr;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (argc > 2) {
        pthread_t t;
        typeof(&pthread_create) create = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
        CHECK(create && create(&t, nullptr, work, argv[1]) == 0);
        join_thread(t);
    } else {
        work(argv[1]);
    }
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    printf("%ld\n", used.tv_sec * 1000000000 + used.tv_nsec);
    return 0;
}
