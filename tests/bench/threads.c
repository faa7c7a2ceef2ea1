/* Usage: threads short COUNT      prints the nanoseconds that it takes to start and join a thread
 *        threads live COUNT SECS  prints its resident bytes, while threads that have computed wait
 *        threads idle COUNT SECS  prints the share of a core that it uses while such threads wait
 */
#include "tests/hosts/host.h"

static pthread_barrier_t gate;
static double seconds;

static void *compute_and_wait(void *arg)
{
    burn_cpu(seconds);
    pthread_barrier_wait(&gate);
    pause();
    return arg;
}

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static long resident(void)
{
    char text[4096] = "";
    CHECK(read(open("/proc/self/smaps_rollup", O_RDONLY), text, sizeof text - 1) > 0 &&
          strstr(text, "Rss:"));
    return 1024 * strtol(strstr(text, "Rss:") + strlen("Rss:"), NULL, 10);
}

static double share_of_core(double length)
{
    double start = read_clock(CLOCK_MONOTONIC), used = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    usleep((useconds_t)(length * 1e6));
    return (read_clock(CLOCK_PROCESS_CPUTIME_ID) - used) / (read_clock(CLOCK_MONOTONIC) - start);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int count = (int)strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "short") == 0) {
        double start = read_clock(CLOCK_MONOTONIC);
        for (int i = 0; i < count; i++)
            join_thread(start_thread(idler, NULL));
        printf("%.0f\n", (read_clock(CLOCK_MONOTONIC) - start) / count);
        return 0;
    }
    CHECK(argc > 3);
    int is_idle = strcmp(argv[1], "idle") == 0;
    seconds = is_idle ? 0 : strtod(argv[3], NULL);
    pthread_barrier_init(&gate, NULL, (unsigned)count + 1);
    for (int i = 0; i < count; i++)
        start_thread(compute_and_wait, NULL);
    pthread_barrier_wait(&gate);
    if (is_idle)
        printf("%f\n", share_of_core(strtod(argv[3], NULL)));
    else
        printf("%ld\n", resident());
    return 0;
}
