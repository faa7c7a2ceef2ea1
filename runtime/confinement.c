#include "runtime/confinement.h"

#include <linux/seccomp.h>

#include "runtime/host.h"
#include "runtime/our_calls.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/kernel/lock.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/sigsafe/sample/census.h"
#include "runtime/sigsafe/sample/totals.h"
#include "runtime/sigsafe/store/module_record.h"
#include "runtime/sigsafe/store/store.h"
#include "runtime/threads.h"
#include "runtime/watcher.h"

enum { RESERVE = 16 << 20, RESERVE_WITH_BLOCKS = 1 << 20 };

static struct lock lock;
static _Atomic uint64_t installed_count;

void confinement_learn_inherited(const struct confinement *told)
{
    filter_inherit(0);
    if (!host.is_filtered)
        return;
    bool is_known = host.filter_count && told->filter_count == host.filter_count;
    our_calls_forbid(is_known ? told->forbidden : our_calls_probe());
}

struct confinement confinement_now(void)
{
    uint64_t count = host.filter_count + installed_count;
    return (struct confinement){count, count ? our_calls_forbidden() : 0};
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
    if (!would_permit(filter, SYS_newfstatat) || !would_permit(filter, SYS_readlinkat))
        call_on_our_stack(module_record_stamp_all, nullptr);
    if (!can_back || !would_permit(filter, SYS_ftruncate) || !would_permit(filter, SYS_fstat) ||
        !would_permit(filter, SYS_newfstatat) || !would_permit(filter, SYS_mremap))
        store_reserve(can_back ? RESERVE : RESERVE_WITH_BLOCKS, !can_back);
    if (!would_permit(filter, SYS_getrusage)) {
        census_update(false);
        totals_update_process();
    }
    if (!would_permit(filter, SYS_rt_sigreturn))
        census_stop_sampling(all_threads, CAUSE_SECCOMP);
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
    /* A program that is passed over still makes calls of ours when it starts another. */
    bool is_ours = process_is_ours();
    if (!(is_ours || process_is_passed_over()) || !(is_strict || is_readable(program)))
        return change;
    change.was_watched = all_threads && watcher_stop();
    signal_set mask = signals_block();
    filter_set filter = 0;
    if (lock_take(&lock)) {
        filter = is_strict ? copy_strict_mode() : filter_copy(program);
        lock_give(&lock);
    }
    if (is_ours)
        prepare_for(filter, all_threads);
    signals_restore(mask);
    bool may_sleep = filter_permits(SYS_REQUEST(SYS_clock_nanosleep, CLOCK_MONOTONIC));
    change.added = filter_add(filter, all_threads);
    if (all_threads)
        sys_settle(may_sleep);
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
    if (change.was_watched)
        watcher_start();
}

void confinement_after_fork(void)
{
    lock = (struct lock){};
}
