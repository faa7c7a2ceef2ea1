/* Usage: churn SECONDS
 * Keeps two threads busy for that long, while short ones come and go. Then prints how many threads
 * it made, and the nanoseconds of CPU time that the process used. */
#include "tests/hosts/host.h"
#include <stdatomic.h>

static atomic_bool stop;

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void *work(void *is_short)
{
    if (is_short)
        spin(0.006);
    while (!is_short && !stop)
        multiply(50000);
    return nullptr;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    double end = seconds(CLOCK_MONOTONIC) + strtod(argv[1], nullptr);
    pthread_t lasting[] = {start_thread(work, nullptr), start_thread(work, nullptr)};
    long made = 2;
    for (; seconds(CLOCK_MONOTONIC) < end; made++)
        join_thread(start_thread(work, &made));
    stop = true;
    join_thread(lasting[0]);
    join_thread(lasting[1]);
    printf("%ld %.0f\n", made, seconds(CLOCK_PROCESS_CPUTIME_ID) * 1e9);
    return 0;
}
