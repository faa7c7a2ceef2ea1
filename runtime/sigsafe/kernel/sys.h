/* The one door through which the shim's own system calls go. It leaves errno alone, is no
 * cancellation point, passes nobody's hook, and makes no call that a seccomp filter forbids. */
#ifndef PMUSHIM_KERNEL_SYS_H
#define PMUSHIM_KERNEL_SYS_H

#include <errno.h>
#include <sys/syscall.h>

#include "runtime/sigsafe/common.h"

#define SYS_CLOSE_RANGE 436 /* on every architecture; older headers lack it */

struct sys_request {
    long number;
    long argument[6];
};

/* sys_call(SYS_name, arguments...) returns a negative errno on failure; -EPERM if forbidden. */
#define sys_call(...) sys_invoke(SYS_REQUEST(__VA_ARGS__))
#define SYS_REQUEST(...) SYS_REQUEST_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define SYS_REQUEST_PADDED(number, a, b, c, d, e, f, ...)                                          \
    (&(const struct sys_request){                                                                  \
        number, {SYS_WORD(a), SYS_WORD(b), SYS_WORD(c), SYS_WORD(d), SYS_WORD(e), SYS_WORD(f)}})
#define SYS_WORD(value) (long)_Generic(value, typeof(nullptr): 0, default: (value))

long sys_invoke(const struct sys_request *request);

/* Around calls that are made by hand, with filter_permits asked in between. */
void sys_enter(void);
void sys_leave(void);

/* Waits for the calls that other threads have had permitted but have not finished. may_sleep: the
 * filters that are really installed allow clock_nanosleep, whatever the one to come does. */
void sys_settle(bool may_sleep);

/* In the child of a fork, whose other threads are gone. */
void sys_after_fork(void);

/* Waits until another thread brings count to zero, but no longer than a fraction of a second. */
void sys_await_zero(const atomic_int *count);

/* The soft limit on a resource; UINT64_MAX if there is none, or if it cannot be read. */
uint64_t sys_limit(int resource);

/* Bits that differ between calls, processes and machines; not secret. */
uint64_t sys_random(void);

#endif
