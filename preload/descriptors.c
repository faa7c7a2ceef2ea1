/* Every way to close a descriptor. Ours move out of the way, or are passed over. */
#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/raw.h"
#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/descriptor.h"

enum { RANGE_ONLY_MARKS = 1U << 2 }; /* CLOSE_RANGE_CLOEXEC */

DECLARE_NEXT(close);
DECLARE_NEXT(dup2);
DECLARE_NEXT(dup3);
DECLARE_NEXT(closefrom);
DECLARE_NEXT(closedir);
DECLARE_NEXT(fclose);
DECLARE_NEXT(pclose);

/* Returns once no thread of ours has a copy of what the host has just closed. */
static long once_closed(long result)
{
    apart_await_copies();
    return result;
}

static bool is_ours(int fd)
{
    return descriptor_find((unsigned)fd, (unsigned)fd) >= 0;
}

static long close_by(long (*route)(int), int fd)
{
    bool is_standard = fd >= 0 && fd <= STDERR_FILENO;
    if (is_standard)
        descriptor_closing_standard();
    if (is_ours(fd))
        descriptor_vacate(fd);
    long result = once_closed(route(fd));
    if (is_standard)
        descriptor_closed_standard();
    return result;
}

static long close_by_libc(int fd)
{
    return NEXT(close)(fd);
}

static long close_by_syscall(int fd)
{
    return raw_pass(SYS_REQUEST(SYS_close, fd));
}

EXPORT int close(int fd)
{
    return (int)close_by(close_by_libc, fd);
}

long raw_close(const struct sys_request *call)
{
    return close_by(close_by_syscall, (int)call->argument[0]);
}

static long close_around_ours(unsigned first, unsigned last, unsigned flags)
{
    descriptor_await_brief();
    if (first == last)
        descriptor_vacate((int)first);
    int ours = flags & RANGE_ONLY_MARKS ? -1 : descriptor_find(first, last);
    for (; ours >= 0; ours = descriptor_find(first, last)) {
        if ((unsigned)ours > first &&
            raw_pass(SYS_REQUEST(SYS_close_range, first, ours - 1, flags)) < 0)
            return -1;
        if ((unsigned)ours == last)
            return 0;
        first = (unsigned)ours + 1;
    }
    return raw_pass(SYS_REQUEST(SYS_close_range, first, last, flags));
}

EXPORT int close_range(unsigned first, unsigned last, int flags)
{
    return (int)once_closed(close_around_ours(first, last, (unsigned)flags));
}

long raw_close_range(const struct sys_request *call)
{
    return once_closed(close_around_ours((unsigned)call->argument[0], (unsigned)call->argument[1],
                                         (unsigned)call->argument[2]));
}

EXPORT void closefrom(int first)
{
    int saved_errno = errno;
    if (once_closed(close_around_ours((unsigned)MAX(first, 0), ~0U, 0)) < 0)
        NEXT(closefrom)(first); /* On a kernel before 5.9 this closes ours too, which we notice. */
    errno = saved_errno;
}

EXPORT int dup2(int from, int to)
{
    descriptor_vacate(to);
    return (int)once_closed(NEXT(dup2)(from, to));
}

EXPORT int dup3(int from, int to, int flags)
{
    descriptor_vacate(to);
    return (int)once_closed(NEXT(dup3)(from, to, flags));
}

long raw_dup(const struct sys_request *call)
{
    descriptor_vacate((int)call->argument[1]);
    return once_closed(raw_pass(call));
}

EXPORT int fclose(FILE *stream)
{
    return (int)once_closed(NEXT(fclose)(stream));
}

EXPORT int pclose(FILE *stream)
{
    return (int)once_closed(NEXT(pclose)(stream));
}

EXPORT int closedir(DIR *folder)
{
    return (int)once_closed(NEXT(closedir)(folder));
}
