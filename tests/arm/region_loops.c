/* Usage: region_loops CALLS
 * Runs regions of known numbers of instructions, each so many times, with other work between. */
#include "include/pmushim.h"
#include "tests/arm/count_down.h"

static void *rival(void *unused)
{
    for (;;)
        count_down(1000000);
    return unused;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    start_thread(rival, nullptr); /* so that this thread is switched out in the regions */
    for (long calls = strtol(argv[1], nullptr, 10); calls > 0; calls--) {
        count_down(300000);
        PMUSHIM_SCOPE("outer");
        count_down(500000);
        pmushim_begin("million");
        count_down(1000000);
        pmushim_end("million");
        pmushim_begin("empty");
        pmushim_end("empty");
    }
    PMUSHIM_SCOPE("long");
    count_down(100000000);
    return 0;
}
