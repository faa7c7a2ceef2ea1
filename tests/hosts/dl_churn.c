/* Loads and unloads a library without pause on two threads, while a third computes and forks.
 * A profiler must not read a library that has just gone, nor wait for the loader. burns: 0.1 */
#include "host.h"
#include <dlfcn.h>

static volatile int done;

static void *churn(void *name)
{
    while (!done) {
        void *library = dlopen(name, RTLD_NOW);
        CHECK(library && dlclose(library) == 0);
    }
    return nullptr;
}

static void child(int arg)
{
    burn_cpu(0.02);
}

int main(void)
{
    pthread_t a = start_thread(churn, "libresolv.so.2"), b = start_thread(churn, "libm.so.6");
    for (int i = 0; i < 8; i++) {
        burn_cpu(0.015);
        CHECK(in_child(child, 0) == 0);
    }
    done = 1;
    join_thread(a);
    join_thread(b);
    return ok();
}
