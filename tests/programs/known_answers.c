/* Five named threads that each do a known amount of one thing. Each prints its name, then its CPU
 * nanoseconds, page faults and context switches as the kernel counted them. */
#include "tests/hosts/host.h"

enum { FAULTS = 5000, SWITCHES = 200 };

static KEEP_FRAME void heavy(void)
{
    spin(0.9);
}

static KEEP_FRAME void light(void)
{
    spin(0.3);
}

static KEEP_FRAME void in_kernel(void)
{
    static char buffer[1 << 20];
    int zero = open("/dev/zero", O_RDONLY);
    for (double end = cpu_now() + 0.4; cpu_now() < end;)
        for (int i = 0; i < 500; i++) /* for the reason that spin reads the clock seldom */
            CHECK(read(zero, buffer, sizeof buffer) > 0);
}

static void fault(void)
{
    size_t page = (size_t)getpagesize();
    volatile char *memory = guarded(FAULTS * page);
    madvise((void *)memory, FAULTS * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < FAULTS; i++)
        memory[i * page] = 1;
}

static struct rusage usage_now(void)
{
    struct rusage usage;
    CHECK(getrusage(RUSAGE_THREAD, &usage) == 0);
    return usage;
}

static void yield(void)
{
    while (usage_now().ru_nvcsw < SWITCHES)
        usleep(500);
}

static const struct job {
    const char *name;
    void (*work)(void);
} jobs[] = {
    {"heavy", heavy},  {"light", light},    {"kernel", in_kernel},
    {"faults", fault}, {"switches", yield},
};

static void *run(void *arg)
{
    const struct job *job = arg;
    char line[128];
    pthread_setname_np(pthread_self(), job->name);
    job->work();
    struct rusage usage = usage_now();
    int size = snprintf(line, sizeof line, "%s %.0f %ld %ld\n", job->name, cpu_now() * 1e9,
                        usage.ru_minflt + usage.ru_majflt, usage.ru_nvcsw + usage.ru_nivcsw);
    CHECK(write(STDOUT_FILENO, line, (size_t)size) == size);
    return nullptr;
}

int main(void)
{
    pthread_t threads[COUNT(jobs)];
    for (int i = 0; i < COUNT(jobs); i++)
        threads[i] = start_thread(run, (void *)&jobs[i]);
    for (int i = 0; i < COUNT(jobs); i++)
        join_thread(threads[i]);
    return 0;
}
