/* Usage: regions CASE [NUMBER]
 * Marks regions in ways whose outcome is known. What a case measures of itself, it prints as lines
 * of a name and a number. */
#include <setjmp.h>
#include <sys/time.h>

#include "include/pmushim.h"
#include "tests/hosts/filter.h"

enum { PAGES = 50 };

static long number;

static void tell(const char *what, double value)
{
    dprintf(STDOUT_FILENO, "%s %.0f\n", what, value);
}

static double wall_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

/* Takes one page fault for each page. */
static void touch(long pages)
{
    size_t page = (size_t)getpagesize(), size = page * (size_t)pages;
    volatile char *memory =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise((void *)memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        memory[at] = 1;
    munmap((void *)memory, size);
}

static void touch_in(const char *region, long calls, long pages)
{
    for (long i = 0; i < calls; i++) {
        pmushim_begin(region);
        touch(pages);
        pmushim_end(region);
    }
}

KEEP_FRAME static void burn_outside(void)
{
    spin(0.1);
}

static void known(void)
{
    touch(1);
    usleep(1);
    burn_outside();
    PMUSHIM_SCOPE("all");
    for (int i = 0; i < 20; i++) {
        touch_in("touch", 1, PAGES);
        touch(PAGES);
    }
    double cpu = cpu_now();
    pmushim_begin("burn");
    burn_cpu(0.2);
    pmushim_end("burn");
    tell("burn", (cpu_now() - cpu) * 1e9);

    double start = wall_now();
    for (int i = 0; i < 20; i++) {
        PMUSHIM_SCOPE("sleep");
        usleep(2000);
    }
    tell("sleep", (wall_now() - start) * 1e9);
}

static void asleep(void)
{
    usleep(200000);
    PMUSHIM_SCOPE("asleep");
    usleep(600000);
}

static void *work(void *index)
{
    char name[16];
    snprintf(name, sizeof name, "worker-%ld", (long)index);
    pthread_setname_np(pthread_self(), name);
    touch_in("work", (long)index, PAGES);
    if ((long)index == 2)
        pmushim_begin("forgotten");
    return nullptr;
}

/* One after another, so that each has the memory of the last. */
static void threads(void)
{
    for (long index = 1; index <= 4; index++)
        join_thread(start_thread(work, (void *)index));
}

static void descend(long depth)
{
    PMUSHIM_SCOPE(depth % 2 && depth < 10 ? "odd" : "descend");
    if (depth)
        descend(depth - 1);
    else
        touch_in("leaf", 1, PAGES);
    __asm__ volatile("");
}

static void recursive(void)
{
    descend(5000);
}

static void unbalanced(void)
{
    pmushim_end("never begun");
    pmushim_begin("outer");
    pmushim_begin("inner");
    pmushim_end("misspelt");
    pmushim_end("outer");
    pmushim_end(nullptr);
    pmushim_begin(nullptr);
    pmushim_end(nullptr);
    touch_in("after", 1, PAGES);
}

/* One buffer holds each name in turn. */
static void names(void)
{
    char name[32];
    for (long i = 0; i < number; i++) {
        snprintf(name, sizeof name, "item %ld", i);
        pmushim_begin(name);
        if (i == 3000)
            burn_cpu(0.1);
        pmushim_end(name);
    }
    touch_in("item 0", 1, PAGES);
}

static void deep(void)
{
    char name[32];
    for (long i = 0; i < number; i++) {
        snprintf(name, sizeof name, "%ld", i);
        pmushim_begin(name);
    }
    for (long i = number - 1; i >= 0; i--) {
        snprintf(name, sizeof name, "%ld", i);
        pmushim_end(name);
    }
    touch_in("after", 1, PAGES);
}

static void odd_names(void)
{
    char name[400] = "";
    touch_in(memset(name, 'x', sizeof name - 1), 2, 1);
    touch_in("=1+\"a\",<b>\033[31m\n\xff", 1, 1);
}

static void killed(void)
{
    touch_in("done", 10, PAGES);
    pmushim_begin("dying");
    raise(SIGKILL);
}

static void forked(void)
{
    touch_in("before", 1, PAGES);
    pmushim_begin("across");
    pid_t child = fork();
    touch(child ? 1000 : 3000);
    pmushim_end("across");
    if (child)
        CHECK(wait_status(child) == 0);
}

static pthread_barrier_t barrier;

static void *wait_inside(void *unused)
{
    pmushim_begin("waiting");
    touch(1000);
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

static void exit_inside(void)
{
    pthread_barrier_init(&barrier, nullptr, 2);
    start_thread(wait_inside, nullptr);
    pthread_barrier_wait(&barrier);
    pmushim_begin("leaving");
    touch(2000);
    exit(0);
}

static void paused(void)
{
    double start = wall_now();
    pmushim_begin("around");
    touch_in("step", 3, 1000);
    pmushim_pause();
    touch_in("step", 5, 1000);
    touch_in("unseen", 1, 1000);
    usleep(50000);
    pmushim_begin("late");
    touch(1000);
    pmushim_resume();
    touch(1000);
    pmushim_end("late");
    pmushim_end("around");
    tell("around", (wall_now() - start) * 1e9);
}

/* For so many milliseconds. */
static void steady(void)
{
    long calls = 0;
    touch(1);
    double start = wall_now();
    pmushim_begin("around");
    for (double end = wall_now() + (double)number / 1e3; wall_now() < end; calls++)
        touch_in("step", 1, PAGES);
    pmushim_end("around");
    tell("around", (wall_now() - start) * 1e9);
    tell("calls", (double)calls);
}

static sigjmp_buf escape;
static volatile long handled;

static void on_alarm(int signal)
{
    pmushim_begin("handler");
    pmushim_end("handler");
    if (++handled % 2 == 0 && handled <= 150)
        siglongjmp(escape, 1);
}

/* Signals land inside the calls, and some handlers jump out of them. */
static void interrupted(void)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, nullptr);
    pmushim_begin("outer");
    if (!sigsetjmp(escape, 1))
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, nullptr);
    while (handled < 200) {
        pmushim_begin("hot");
        pmushim_end("hot");
    }
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, nullptr);
    pmushim_end("outer");
    touch_in("after", 1, PAGES);
    tell("handled", (double)handled);
}

static int find_counter(void)
{
    char link[64] = "";
    int fd = -1;
    DIR *dir = opendir("/proc/self/fd");
    CHECK(dir);
    int folder = dirfd(dir);
    CHECK(folder >= 0);
    for (struct dirent *entry; fd < 0 && (entry = readdir(dir));)
        if (readlinkat(folder, entry->d_name, link, sizeof link - 1) > 0 &&
            strstr(link, "perf_event"))
            fd = (int)strtol(entry->d_name, nullptr, 10);
    closedir(dir);
    CHECK(fd >= 0);
    return fd;
}

/* Puts a pipe in the place of the shim's counter: in its sight, and then behind its back. */
static void displaced(void)
{
    int ends[2];
    char text[8];
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    set_limit(RLIMIT_NOFILE, limit.rlim_max);
    CHECK(pipe2(ends, O_NONBLOCK) == 0 && write(ends[1], "host's", 6) == 6);
    CHECK(dup2(ends[0], find_counter()) > 0);
    touch_in("moved", 10, PAGES);

    int fd = find_counter();
    FILE *counter = fdopen(fd, "r");
    CHECK(counter && fclose(counter) == 0 && fcntl(ends[0], F_DUPFD, fd) == fd);
    touch_in("lost", 10, PAGES);
    CHECK(read(ends[0], text, sizeof text) == 6);
}

/* Strict mode kills for any call but read, write and exit. */
static void confined(void)
{
    touch_in("before", 1, PAGES);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        skip("strict mode cannot follow a filter");
    for (int i = 0; i < 3; i++) {
        PMUSHIM_SCOPE("inside");
        multiply(1000);
    }
    syscall(SYS_exit, 0);
}

int main(int argc, char **argv)
{
#define CASE(function)                                                                             \
    {                                                                                              \
        #function, function                                                                        \
    }
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(known),       CASE(threads), CASE(recursive), CASE(unbalanced),
                 CASE(names),       CASE(deep),    CASE(odd_names), CASE(killed),
                 CASE(forked),      CASE(paused),  CASE(steady),    CASE(exit_inside),
                 CASE(interrupted), CASE(asleep),  CASE(displaced), CASE(confined)};

    CHECK(argc > 1);
    number = argc > 2 ? strtol(argv[2], nullptr, 10) : 0;
    for (int i = 0; i < COUNT(cases); i++) {
        if (strcmp(argv[1], cases[i].name) == 0) {
            cases[i].run();
            return 0;
        }
    }
    return 2;
}
