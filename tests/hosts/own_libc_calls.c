/* Defines functions with libc's names, as tracers and fake clocks do, that are not ready for
 * callers other than itself. A profiler must not call them while it has a thread interrupted. */
#include "host.h"

static volatile int busy;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    CHECK(!busy || clock == CLOCK_THREAD_CPUTIME_ID);
    return (int)syscall(SYS_clock_gettime, clock, time);
}

void *mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    CHECK(!busy);
    return (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

int close(int fd)
{
    CHECK(!busy);
    return (int)syscall(SYS_close, fd);
}

int main(void)
{
    busy = 1;
    burn_cpu(0.2);
    busy = 0;
    return ok();
}
