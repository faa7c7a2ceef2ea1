#include "report/cmd/perf_io.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* No kernel takes these flags, and it says so before it checks privilege: any other answer is a
 * filter's. Filters also answer ENOSYS, as a kernel without perf does. */
static bool reaches_kernel(void)
{
    if (syscall(SYS_perf_event_open, nullptr, 0, -1, -1, ~0UL) >= 0 || errno == EINVAL)
        return true;
    return errno == ENOSYS && access("/proc/sys/kernel/perf_event_paranoid", F_OK) != 0;
}

static enum filtering try_in_child(void)
{
    int answer[2];
    char verdict = FILTER_KILLS;

    if (pipe2(answer, O_CLOEXEC) != 0)
        return FILTER_FAILS;
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
        verdict = reaches_kernel() ? FILTER_ALLOWS : FILTER_FAILS;
        _exit(write(answer[1], &verdict, 1) != 1);
    }
    close(answer[1]);
    if (read(answer[0], &verdict, 1) < 0 || child < 0)
        verdict = FILTER_FAILS;
    close(answer[0]);
    if (child > 0)
        waitpid(child, nullptr, 0);
    return (enum filtering)verdict;
}

enum filtering perf_filtering(void)
{
    static int known = -1;

    if (known < 0)
        known = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0 ? (int)try_in_child() : FILTER_ALLOWS;
    return (enum filtering)known;
}

static bool raise_descriptor_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur == limit.rlim_max)
        return false;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0;
}

static int open_event(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    long handle;

    if (perf_filtering() != FILTER_ALLOWS)
        return -EPERM;
    attr->inherit = pid > 0;
    do
        handle = syscall(SYS_perf_event_open, attr, pid, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    while (handle < 0 && errno == EMFILE && raise_descriptor_limit());
    if (handle >= 0)
        return (int)handle;
    return errno == EPERM ? -EACCES : -errno;
}

static long read_event(int handle, void *buffer, size_t size)
{
    ssize_t got = read(handle, buffer, size);

    return got < 0 ? -errno : got;
}

static void close_event(int handle)
{
    close(handle);
}

const struct counter_io perf_io = {open_event, read_event, close_event};
