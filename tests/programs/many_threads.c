/* Usage: many_threads live|short|left COUNT [SECONDS]
 * Starts threads, all alive at once or one after another, that each burn SECONDS. Then one more
 * burns 0.2 s. Prints its peak memory in KiB. With "left", the threads still wait when it exits. */
#include "tests/hosts/host.h"

static pthread_barrier_t gate;
static double seconds;
static int joins;

static KEEP_FRAME void brief_work(void)
{
    for (double end = cpu_now() + seconds; cpu_now() < end;)
        multiply(20000);
}

static void *worker(void *wait)
{
    if (seconds > 0)
        brief_work();
    if (wait)
        pthread_barrier_wait(&gate);
    while (wait && !joins)
        pause();
    return nullptr;
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int live = strcmp(argv[1], "short") != 0;
    joins = strcmp(argv[1], "live") == 0;
    int count = (int)strtol(argv[2], nullptr, 10);
    seconds = argc > 3 ? strtod(argv[3], nullptr) : 0;
    pthread_t *threads = calloc((size_t)count, sizeof *threads), t;
    pthread_attr_t attr;
    CHECK(threads && !pthread_attr_init(&attr) && !pthread_attr_setstacksize(&attr, 128 << 10));
    pthread_barrier_init(&gate, nullptr, (unsigned)count + 1);
    for (int i = 0; i < count; i++) {
        CHECK((errno = pthread_create(&t, &attr, worker, live ? &gate : nullptr)) == 0);
        if (live)
            threads[i] = t;
        else
            join_thread(t);
    }
    join_thread(start_thread(burner, nullptr));
    if (live)
        pthread_barrier_wait(&gate);
    for (int i = 0; joins && i < count; i++)
        join_thread(threads[i]);
    free(threads);

    /* Not ru_maxrss, which includes the memory of whatever was forked to start this program. */
    char status[4096] = "";
    CHECK(read(open("/proc/self/status", O_RDONLY), status, sizeof status - 1) > 0);
    const char *peak = strstr(status, "VmHWM:");
    CHECK(peak);
    printf("%ld\n", strtol(peak + strlen("VmHWM:"), nullptr, 10));
    return 0;
}
