/* waits [SCALE [IDLE]]: beside that many idle threads, waits for a lock, sleeps 200 times,
 * computes, and reads a pipe. Prints the seconds that each took, and the time of its main thread in
 * the run queue. */
#include "tests/hosts/host.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2], orders[2];
static double scale = 1;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void pass(int fd)
{
    CHECK(write(fd, "", 1) == 1);
}

static void *other_side(void *unused)
{
    char byte;
    CHECK(pthread_mutex_lock(&lock) == 0);
    pass(ends[1]);
    usleep((useconds_t)(600000 * scale));
    CHECK(pthread_mutex_unlock(&lock) == 0);
    CHECK(read(orders[0], &byte, 1) == 1);
    usleep((useconds_t)(400000 * scale));
    pass(ends[1]);
    return unused;
}

static void *stay_idle(void *unused)
{
    pause();
    return unused;
}

KEEP_FRAME void wait_for_lock(void)
{
    CHECK(pthread_mutex_lock(&lock) == 0);
}

KEEP_FRAME void sleep_often(void)
{
    for (int i = 0; i < 200; i++)
        CHECK(usleep((useconds_t)(2000 * scale)) == 0);
}

KEEP_FRAME void compute(void)
{
    spin(0.2 * scale);
}

KEEP_FRAME void read_pipe(void)
{
    char byte;
    pass(orders[1]);
    CHECK(read(ends[0], &byte, 1) == 1);
}

#define TIME(function)                                                                             \
    do {                                                                                           \
        double start = now();                                                                      \
        function();                                                                                \
        printf(#function " %f\n", now() - start);                                                  \
    } while (0)

int main(int argc, char **argv)
{
    char byte;
    double run = 0, delay = 0;
    scale = argc > 1 ? strtod(argv[1], nullptr) : 1;
    for (long idle = argc > 2 ? strtol(argv[2], nullptr, 10) : 0; idle; idle--)
        start_thread(stay_idle, nullptr);
    CHECK(argc < 3 || usleep(300000) == 0);
    CHECK(pipe(ends) == 0 && pipe(orders) == 0);
    pthread_t other = start_thread(other_side, nullptr);
    CHECK(read(ends[0], &byte, 1) == 1);
    TIME(wait_for_lock);
    TIME(sleep_often);
    TIME(compute);
    TIME(read_pipe);
    join_thread(other);
    char text[80] = "", *rest;
    if (read(open("/proc/thread-self/schedstat", O_RDONLY), text, sizeof text - 1) > 0) {
        run = strtod(text, &rest);
        delay = strtod(rest, nullptr);
    }
    printf("run %f\ndelay %f\n", run / 1e9, delay / 1e9);
    return 0;
}
