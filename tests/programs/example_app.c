/* Usage: example_app [SECONDS]
 * The ./app of the manual's examples, with the functions, thread and region that they name. */
#include "include/pmushim.h"
#include "tests/hosts/host.h"

static double seconds = 0.1;

KEEP_FRAME void do_second(void)
{
    spin(seconds / 2);
}

static void *work(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    burn_cpu(seconds / 2);
    return unused;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        seconds = strtod(argv[1], nullptr);
    pmushim_begin("sweep");
    do_second();
    pmushim_end("sweep");
    join_thread(start_thread(work, nullptr));
    return 0;
}
