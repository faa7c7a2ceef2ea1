/* Execs twenty times over from a second thread while the main thread computes.
 * A profiler must not let one image's signal reach the next. burns: 0.1 */
#include "host.h"

static char more[32];

static void *replace(void *arg)
{
    burn_cpu(0.015);
    CHECK(execl(SELF, "again", more, nullptr) == 0);
    return nullptr;
}

int main(int argc, char **argv)
{
    size_t done = argc > 1 ? strlen(argv[1]) : 0;
    if (done == 20)
        return ok();
    memset(more, '.', done + 1);
    start_thread(replace, nullptr);
    spin(20);
    return 1;
}
