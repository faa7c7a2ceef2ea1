/* Shared by the host programs: a CPU burner, a check macro and small wrappers.
 * A host prints exactly "ok" when it behaved as it does with no profiler. */
#ifndef HOST_H
#define HOST_H

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "lacking.h"

#define CHECK(cond)                                                                                \
    do {                                                                                           \
        if (!(cond)) {                                                                             \
            fprintf(stderr, "%s:%d: failed: %s (errno %d)\n", __FILE__, __LINE__, #cond, errno);   \
            _exit(1);                                                                              \
        }                                                                                          \
    } while (0)

static inline double cpu_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

#ifdef __clang__
#define KEEP_FRAME __attribute__((noinline))
#else
#define KEEP_FRAME __attribute__((noinline, noclone))
#endif

[[gnu::always_inline]] static inline void multiply(long rounds)
{
    unsigned long x = 1;
    for (long i = 0; i < rounds; i++) {
        x = x * 6364136223846793005UL + 1;
        __asm__ volatile("" : "+r"(x));
    }
}

/* Spins in user mode for cpu_seconds of this thread's CPU time. It reads the clock seldom, a third
 * of the remaining way each time: every read lets the scheduler switch threads, and on a busy
 * machine a thread that is always switched between ticks is never seen by a CPU timer. */
[[gnu::always_inline]] static inline void spin(double cpu_seconds)
{
    double now = cpu_now(), start = now, end = now + cpu_seconds, done = 0;
    while (now < end) {
        double rounds = done / (now - start + 1e-6) * (end - now) / 3;
        rounds = (rounds < 3 * done ? rounds : 3 * done) + 100000;
        multiply((long)rounds);
        done += rounds;
        now = cpu_now();
    }
}

#ifndef BURN_SCALE
#define BURN_SCALE 1 /* a soak may ask for shorter burns */
#endif

/* The work that the profile must show: at least 0.2 s in each host. */
#ifdef __cplusplus
extern "C"
#endif
    KEEP_FRAME void burn_cpu(double cpu_seconds)
{
    spin(cpu_seconds * BURN_SCALE);
}

/* Runs for long enough that sampling is under way, outside burn_cpu, so that the time in burn_cpu
 * shows whether sampling outlived what the host did next. */
static inline void warm_up(void)
{
    spin(0.02);
}

/* A thread that burns 0.2 s. */
static inline void *burner(void *arg)
{
    burn_cpu(0.2);
    return arg;
}

static inline void *idler(void *arg)
{
    return arg;
}

/* Prints the verdict without stdio buffering, so it survives any way of ending. */
static inline int ok(void)
{
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
    return 0;
}

static inline pthread_t start_thread(void *(*fn)(void *), void *arg)
{
    pthread_t t;
    CHECK((errno = pthread_create(&t, nullptr, fn, arg)) == 0);
    return t;
}

static inline void *join_thread(pthread_t t)
{
    void *result;
    CHECK((errno = pthread_join(t, &result)) == 0);
    return result;
}

/* Waits for a child and returns its status the way a shell reports it. */
static inline int wait_status(pid_t pid)
{
    int status;
    CHECK(pid > 0 && waitpid(pid, &status, 0) == pid);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Runs body in a forked child and returns the child's status. */
static inline int in_child(void (*body)(int), int arg)
{
    pid_t pid = fork();
    if (pid == 0) {
        body(arg);
        _exit(0);
    }
    return wait_status(pid);
}

static inline void set_limit(int resource, rlim_t value)
{
    struct rlimit limit = {value, value};
    CHECK(setrlimit(resource, &limit) == 0);
}

/* Memory with 64 KiB below it that faults, as a stack has. */
static inline char *guarded(size_t size)
{
    size_t guard = 64 << 10;
    char *base = (char *)mmap(nullptr, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(base != MAP_FAILED && mprotect(base + guard, size, PROT_READ | PROT_WRITE) == 0);
    return base + guard;
}

static inline int count_entries(const char *folder)
{
    int count = 0;
    DIR *dir = opendir(folder);
    CHECK(dir);
    for (struct dirent *entry; (entry = readdir(dir));)
        count += entry->d_name[0] != '.';
    closedir(dir);
    return count;
}

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define SELF "/proc/self/exe"

/* For a host that needs something this system does not grant. */
[[noreturn]] static inline void skip(const char *why)
{
    fprintf(stderr, "skip: %s: %s\n", why, strerror(errno));
    _exit(77);
}

#endif
