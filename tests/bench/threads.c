/* Usage: threads short COUNT      prints the nanoseconds that it takes to start and join a thread
 *        threads live COUNT SECS  prints its resident bytes, while threads that have computed wait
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

static double wall_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static long resident(void)
{
    char text[4096] = "";
    CHECK(read(open("/proc/self/smaps_rollup", O_RDONLY), text, sizeof text - 1) > 0 &&
          strstr(text, "Rss:"));
    return 1024 * strtol(strstr(text, "Rss:") + strlen("Rss:"), NULL, 10);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int count = (int)strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "short") == 0) {
        double start = wall_now();
        for (int i = 0; i < count; i++)
            join_thread(start_thread(idler, NULL));
        printf("%.0f\n", (wall_now() - start) / count);
        return 0;
    }
    CHECK(argc > 3);
    seconds = strtod(argv[3], NULL);
    pthread_barrier_init(&gate, NULL, (unsigned)count + 1);
    for (int i = 0; i < count; i++)
        start_thread(compute_and_wait, NULL);
    pthread_barrier_wait(&gate);
    printf("%ld\n", resident());
    return 0;
}
