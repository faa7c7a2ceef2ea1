#include "runtime/confinement.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "runtime/host.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/threads.h"
#include "runtime/watcher.h"

enum { RESERVE = 16 << 20, RESERVE_WITH_BLOCKS = 1 << 20 };

/* Every call of ours that the loader does not make too. rt_sigreturn cannot be probed. */
static const long our_calls[] = {
    SYS_perf_event_open,
    SYS_timer_create,
    SYS_timer_settime,
    SYS_timer_delete,
    SYS_sigaltstack,
    SYS_rt_sigaction,
    SYS_rt_sigprocmask,
    SYS_rt_sigpending,
    SYS_rt_sigtimedwait,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_getrusage,
    SYS_clock_gettime,
    SYS_clock_getres,
    SYS_clock_nanosleep,
    SYS_futex,
    SYS_getpid,
    SYS_getppid,
    SYS_gettid,
    SYS_geteuid,
    SYS_getrandom,
    SYS_uname,
    SYS_getcwd,
    SYS_readlinkat,
    SYS_prlimit64,
    SYS_prctl,
    SYS_ioctl,
    SYS_fcntl,
    SYS_fstat,
    SYS_mkdirat,
    SYS_unlinkat,
    SYS_fchmod,
    SYS_fchmodat,
    SYS_ftruncate,
    SYS_truncate,
    SYS_mremap,
    SYS_madvise,
    SYS_rt_sigreturn,
};

enum { PROBED_CALLS = COUNT_OF(our_calls) - 1 };

static struct lock lock;
static _Atomic uint64_t installed_count;

/* With these arguments, each of the calls fails or does nothing. */
static struct sys_request harmless(size_t index)
{
    return (struct sys_request){our_calls[index], {-1, -1, -1, -1, -1, -1}};
}

static _Noreturn void try_calls(volatile size_t *next)
{
    sys_call(SYS_prctl, PR_SET_DUMPABLE, 0); /* no core file */
    for (; *next < PROBED_CALLS; ++*next) {
        struct sys_request request = harmless(*next);
        sys_invoke(&request);
    }
    for (;;)
        sys_call(SYS_exit_group, 0);
}

/* After unshare(CLONE_NEWPID), our child would be the new namespace's init, and would end it. */
static bool may_have_child(void)
{
    struct stat status;
    return sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid_for_children", &status,
                    AT_SYMLINK_NOFOLLOW) < 0 ||
           sys_call(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid_for_children", &status, 0) == 0;
}

/* A filter cannot be read, and its killing cannot be caught. So a child makes each call first; it
 * sends no signal when it ends, and only a wait for clones can see it. */
static uint64_t probe(void)
{
    uint64_t forbidden = 0;
    long page = may_have_child() ? sys_call(SYS_mmap, NULL, MEMORY_BLOCK, PROT_READ | PROT_WRITE,
                                            MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                                 : -1;
    if (page < 0)
        return 1; /* perf_event_open, the one that real filters kill for */
    volatile size_t *next = as_pointer((uintptr_t)page);
    while (*next < PROBED_CALLS) {
        long child = sys_call(SYS_clone, 0);
        if (child == 0)
            try_calls(next);
        while (child > 0 && sys_call(SYS_wait4, child, NULL, __WCLONE) == -EINTR)
            continue;
        if (*next < PROBED_CALLS)
            forbidden |= UINT64_C(1) << (*next)++;
        if (child < 0)
            break;
    }
    sys_call(SYS_munmap, page, MEMORY_BLOCK);
    return forbidden;
}

void confinement_learn_inherited(const struct confinement *told)
{
    filter_inherit(0);
    if (!host.is_filtered)
        return;
    bool is_known = host.filter_count && told->filter_count == host.filter_count;
    uint64_t forbidden = is_known ? told->forbidden : probe();
    for (size_t i = 0; i < COUNT_OF(our_calls); i++)
        if (forbidden >> i & 1)
            filter_forbid(our_calls[i]);
}

struct confinement confinement_now(void)
{
    struct confinement now = {.filter_count = host.filter_count + installed_count};
    for (size_t i = 0; now.filter_count && i < COUNT_OF(our_calls); i++) {
        struct sys_request request = harmless(i);
        now.forbidden |= (uint64_t)!filter_permits(&request) << i;
    }
    return now;
}

static bool would_permit(filter_set filter, long number)
{
    return filter_set_permits(filter, SYS_REQUEST(number));
}

/* Does, while it is still allowed, what the filter would leave undone. */
static void prepare_for(filter_set filter, bool all_threads)
{
    bool can_back = would_permit(filter, SYS_clock_gettime);
    if (!can_back)
        clock_coarsen();
    if (!would_permit(filter, SYS_openat))
        store_pin();
    if (!can_back || !would_permit(filter, SYS_ftruncate) || !would_permit(filter, SYS_fstat) ||
        !would_permit(filter, SYS_newfstatat) || !would_permit(filter, SYS_mremap))
        store_reserve(can_back ? RESERVE : RESERVE_WITH_BLOCKS, !can_back);
    if (!would_permit(filter, SYS_getrusage)) {
        threads_update_all(false);
        totals_update_process();
    }
    if (!would_permit(filter, SYS_rt_sigreturn))
        threads_stop_sampling(all_threads, CAUSE_SECCOMP);
}

static filter_set copy_strict_mode(void)
{
#define ALLOW(number)                                                                              \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
    static struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(SYS_read),
        ALLOW(SYS_write),
        ALLOW(SYS_rt_sigreturn),
    };
    return filter_copy(&(struct sock_fprog){COUNT_OF(steps), steps});
}

static bool is_readable(const struct sock_fprog *program)
{
    return program && !memory_is_bad(program, sizeof *program) && program->filter && program->len &&
           program->len <= BPF_MAXINSNS &&
           !memory_is_bad(program->filter, program->len * sizeof *program->filter);
}

struct confinement_change confinement_begin(const struct sock_fprog *program, bool is_strict,
                                            bool all_threads)
{
    struct confinement_change change = {.all_threads = all_threads};
    if (!process_is_ours() || !(is_strict || is_readable(program)))
        return change;
    if (all_threads)
        watcher_stop();
    signal_set mask = signals_block();
    filter_set filter = 0;
    if (lock_take(&lock)) {
        filter = is_strict ? copy_strict_mode() : filter_copy(program);
        lock_give(&lock);
    }
    prepare_for(filter, all_threads);
    signals_restore(mask);
    change.added = filter_add(filter, all_threads);
    if (all_threads)
        sys_settle();
    return change;
}

void confinement_end(struct confinement_change change, bool installed)
{
    if (installed) {
        installed_count++;
    } else if (change.added) {
        filter_withdraw(change.added, change.all_threads);
        threads_resume_sampling();
    }
}

void confinement_after_fork(void)
{
    lock = (struct lock){0};
}
