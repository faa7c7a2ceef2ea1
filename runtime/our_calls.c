#include "runtime/our_calls.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

#include "runtime/sigsafe/kernel/apart.h"
#include "runtime/sigsafe/kernel/filter.h"

#define BAD (-1L)
#define ANY(number) {{number, {BAD, BAD, BAD, BAD, BAD, BAD}}, 0, 0}

/* Each has our real flags, and a bad descriptor, pointer or size that makes it do nothing. If it is
 * forbidden, so is every call of that number that agrees with it in these bits of this argument. */
static const struct filter_ban calls[] = {
    ANY(SYS_perf_event_open), /* first: it is the one that real filters kill for */
    {{SYS_openat, {BAD, BAD, O_RDWR | O_CREAT | O_EXCL | O_NOFOLLOW | O_CLOEXEC}}, 2, O_ACCMODE},
    {{SYS_openat, {BAD, BAD, O_WRONLY | O_NOCTTY | O_CLOEXEC}}, 2, O_ACCMODE},
    {{SYS_openat, {BAD, BAD, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC}}, 2, O_PATH},
    {{SYS_mmap, {0, 0, PROT_READ | PROT_WRITE, MAP_SHARED, BAD}}, 3, MAP_SHARED},
    {{SYS_ioctl, {BAD, TCGETS}}, 1, UINT32_MAX},
    {{SYS_ioctl, {BAD, (long)PERF_EVENT_IOC_ID}}, 1, UINT32_MAX},
    {{SYS_fcntl, {BAD, F_DUPFD_CLOEXEC}}, 1, UINT32_MAX},
    {{SYS_fcntl, {BAD, F_GETFD}}, 1, UINT32_MAX},
    {{SYS_fcntl, {BAD, F_SETOWN_EX}}, 1, UINT32_MAX},
    {{SYS_fcntl, {BAD, F_SETSIG}}, 1, UINT32_MAX},
    {{SYS_prctl, {PR_GET_NAME, BAD}}, 0, 0},
    {{SYS_prlimit64, {0, RLIMIT_FSIZE, 0, BAD}}, 0, 0},
    {{SYS_prlimit64, {0, RLIMIT_NOFILE, BAD}}, 1, UINT32_MAX},
    {{SYS_madvise, {BAD, 0, MADV_RANDOM}}, 2, UINT32_MAX},
    {{SYS_madvise, {BAD, 0, MADV_DONTNEED}}, 2, UINT32_MAX},
    {{SYS_futex, {BAD, FUTEX_WAIT_PRIVATE}}, 0, 0},
    {{SYS_clock_gettime, {CLOCK_THREAD_CPUTIME_ID, BAD}}, 0, 0},
    {{SYS_clock_getres, {CLOCK_MONOTONIC_COARSE, BAD}}, 0, 0},
    {{SYS_clock_nanosleep, {CLOCK_MONOTONIC, 0, BAD}}, 0, 0},
    {{SYS_timer_create, {CLOCK_THREAD_CPUTIME_ID, BAD, BAD}}, 0, 0},
    {{SYS_clone, {APART_CLONE_FLAGS & ~CLONE_VM}}, 0, CLONE_THREAD},
    {{SYS_CLOSE_RANGE, {BAD, 0}}, 0, 0},
    ANY(SYS_getdents64),
    ANY(SYS_flock),
    ANY(SYS_pread64),
    ANY(SYS_process_vm_readv),
    {{SYS_prctl, {PR_SET_TIMERSLACK}}, 0, UINT32_MAX},
    ANY(SYS_timer_settime),
    ANY(SYS_timer_delete),
    ANY(SYS_sigaltstack),
    ANY(SYS_rt_sigaction),
    ANY(SYS_rt_sigprocmask),
    ANY(SYS_rt_sigpending),
    ANY(SYS_rt_sigtimedwait),
    ANY(SYS_rt_sigqueueinfo),
    ANY(SYS_rt_tgsigqueueinfo),
    ANY(SYS_getrusage),
    ANY(SYS_getpid),
    ANY(SYS_getppid),
    ANY(SYS_gettid),
    ANY(SYS_geteuid),
    ANY(SYS_getrandom),
    ANY(SYS_uname),
    ANY(SYS_getcwd),
    ANY(SYS_readlinkat),
    ANY(SYS_fstat),
    ANY(SYS_sched_getscheduler),
    ANY(SYS_mkdirat),
    ANY(SYS_unlinkat),
    ANY(SYS_fchmod),
    ANY(SYS_fchmodat),
    ANY(SYS_ftruncate),
    ANY(SYS_truncate),
    ANY(SYS_mremap),
    ANY(SYS_io_uring_enter),
    ANY(SYS_process_vm_writev),
    ANY(SYS_rt_sigreturn), /* last: it cannot be tried */
};

enum { PROBED = COUNT_OF(calls) - 1, PERF_CALL = 1 };
static_assert(COUNT_OF(calls) <= FILTER_MAX_BANS, "a set of calls is one word");

/* Whether a child lives through these calls. It sends no signal when it ends, and only a wait for
 * clones can see it. Without a child, only perf_event_open is taken to be fatal. */
static bool child_survives(size_t first, size_t end, bool hides_core)
{
    long child = sys_call(SYS_clone, 0);
    if (child == 0) {
        if (hides_core)
            sys_call(SYS_prctl, PR_SET_DUMPABLE, 0);
        for (size_t i = first; i < end; i++)
            sys_invoke(&calls[i].request);
        sys_call(SYS_exit_group, 0);
    }
    int status = first == 0 && end > 0;
    while (child > 0 && sys_call(SYS_wait4, child, &status, __WCLONE) == -EINTR)
        continue;
    return status == 0;
}

static uint64_t find_fatal(size_t first, size_t end, bool hides_core)
{
    if (child_survives(first, end, hides_core))
        return 0;
    if (end - first == 1)
        return UINT64_C(1) << first;
    size_t middle = first == 0 ? 1 : (first + end) / 2;
    return find_fatal(first, middle, hides_core) | find_fatal(middle, end, hides_core);
}

/* After unshare(CLONE_NEWPID), our child would be the new namespace's init, and would end it. */
static bool may_have_child(void)
{
    static const char link[] = "/proc/self/ns/pid_for_children";
    struct stat status;
    return sys_call(SYS_newfstatat, AT_FDCWD, link, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
           sys_call(SYS_newfstatat, AT_FDCWD, link, &status, 0) == 0;
}

/* A filter cannot be read, and its killing cannot be caught. So a child makes each call first. */
uint64_t our_calls_probe(void)
{
    if (!may_have_child())
        return PERF_CALL;
    return child_survives(0, PROBED, true) ? 0 : find_fatal(0, PROBED, child_survives(0, 0, true));
}

uint64_t our_calls_forbidden(void)
{
    uint64_t forbidden = 0;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        forbidden |= (uint64_t)!filter_permits(&calls[i].request) << i;
    return forbidden;
}

void our_calls_forbid(uint64_t forbidden)
{
    filter_ban(calls, forbidden & ((UINT64_C(1) << COUNT_OF(calls)) - 1));
}
