/* Usage: ping_pong SECONDS
 * Two threads on one core hand a byte back and forth, until the first has used that much CPU time.
 * It then computes for as long again, and prints the microseconds that each part took. */
#include "tests/hosts/host.h"

static int there[2], back[2];

static double cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void *answer(void *arg)
{
    for (char byte; read(there[0], &byte, 1) == 1;)
        CHECK(write(back[1], &byte, 1) == 1);
    return arg;
}

[[gnu::noinline]] static void rally(double end)
{
    for (char byte = 0; cpu_us() < end;)
        CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
}

[[gnu::noinline]] static void compute(double end)
{
    while (cpu_us() < end)
        for (volatile int i = 0; i < 50000; i++)
            continue;
}

int main(int argc, char **argv)
{
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CHECK(argc > 1 && sched_setaffinity(0, sizeof here, &here) == 0);
    CHECK(pipe(there) == 0 && pipe(back) == 0);
    pthread_t other = start_thread(answer, nullptr);
    double length = strtod(argv[1], nullptr) * 1e6, start = cpu_us();
    rally(start + length);
    double middle = cpu_us();
    compute(middle + length);
    printf("%.0f %.0f\n", middle - start, cpu_us() - middle);
    close(there[1]);
    join_thread(other);
    return 0;
}
