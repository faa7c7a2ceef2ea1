/* Shared by the host programs: a CPU burner, a check macro and small wrappers.
 * A host prints exactly "ok" when it behaved as it does with no profiler. */
#ifndef HOST_H
#define HOST_H

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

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

/* Spins in user mode for cpu_seconds of this thread's CPU time. The clock is
 * read once per 200000 dependent multiplies, a few tenths of a millisecond. */
#ifdef __cplusplus
extern "C"
#endif
    KEEP_FRAME void
    burn_cpu(double cpu_seconds)
{
    double end = cpu_now() + cpu_seconds;
    unsigned long x = 1;
    do {
        for (int i = 0; i < 200000; i++) {
            x = x * 6364136223846793005UL + 1;
            __asm__ volatile("" : "+r"(x));
        }
    } while (cpu_now() < end);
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
    CHECK((errno = pthread_create(&t, NULL, fn, arg)) == 0);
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

/* For a host that needs something this system does not grant. */
static inline void skip(const char *why)
{
    fprintf(stderr, "skip: %s: %s\n", why, strerror(errno));
    _exit(77);
}

#endif
