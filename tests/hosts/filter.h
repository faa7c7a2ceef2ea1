/* Builds and installs seccomp filters. */
#ifndef FILTER_H
#define FILTER_H

#include "host.h"
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

enum { FILTER_MAX_CALLS = 32 };

struct filter {
    unsigned listed, others;      /* the actions for the calls below, and for the rest */
    long calls[FILTER_MAX_CALLS]; /* ends at -1 */
};

#define FILTER(listed, others, ...) (&(struct filter){listed, others, {__VA_ARGS__, -1}})

/* Allows only what burn_cpu, ok and exit need, and the return from a signal handler. */
#define BARE_FILTER(others)                                                                        \
    FILTER(SECCOMP_RET_ALLOW, others, SYS_clock_gettime, SYS_write, SYS_rt_sigreturn,              \
           SYS_exit_group)

/* Refuses the calls that debuggers and profilers use. */
#define DEBUG_FILTER(action)                                                                       \
    FILTER(action, SECCOMP_RET_ALLOW, SYS_perf_event_open, SYS_ptrace, SYS_pidfd_getfd,            \
           SYS_process_vm_readv)

enum filter_way { BY_PRCTL, BY_RAW_PRCTL, BY_SECCOMP, BY_SECCOMP_TSYNC };

static inline void filter_install(const struct filter *filter, enum filter_way way)
{
    struct sock_filter rules[2 * FILTER_MAX_CALLS + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    };
    struct sock_fprog program = {1, rules};
    for (const long *call = filter->calls; *call >= 0; call++) {
        rules[program.len++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, *call, 0, 1);
        rules[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, filter->listed);
    }
    rules[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, filter->others);

    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    if (way == BY_PRCTL)
        CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
    else if (way == BY_RAW_PRCTL)
        CHECK(syscall(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0) == 0);
    else
        CHECK(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                      way == BY_SECCOMP_TSYNC ? SECCOMP_FILTER_FLAG_TSYNC : 0, &program) == 0);
}

#endif
