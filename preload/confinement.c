/* The ways for a host to give up rights that we may need. */
#include <grp.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "preload/raw.h"
#include "runtime/confinement.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/sample/plan.h"
#include "runtime/wall/rounds.h"
#include "runtime/watcher.h"

DECLARE_NEXT(prctl);

long raw_seccomp(const struct sys_request *call)
{
    unsigned mode = (unsigned)call->argument[0];
    unsigned flags = (unsigned)call->argument[1];
    const struct sock_fprog *program = (void *)call->argument[2];
    bool is_strict = mode == SECCOMP_SET_MODE_STRICT && !flags && !program;
    if (mode != SECCOMP_SET_MODE_FILTER && !is_strict)
        return raw_pass(call);
    struct confinement_change change =
        confinement_begin(program, is_strict, flags & SECCOMP_FILTER_FLAG_TSYNC);
    long result = raw_pass(call);
    confinement_end(change, flags & SECCOMP_FILTER_FLAG_NEW_LISTENER ? result >= 0 : result == 0);
    return result;
}

/* The kernel refuses some changes of namespace to a process with a second thread. */
static bool step_aside(bool is_confining)
{
    if (is_confining)
        process_before_confinement();
    bool was_watched = watcher_stop();
    if (was_watched && is_confining)
        rounds_before_confinement();
    return was_watched;
}

static long after_alone(bool was_watched, long result)
{
    if (was_watched)
        watcher_start();
    return result;
}

static long prctl_by(long (*route)(const struct sys_request *), const struct sys_request *call)
{
    int option = (int)call->argument[0];
    long mode = call->argument[1];
    if (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV)
        clock_coarsen();
    if (option == PR_SET_DUMPABLE && !mode && plan.has_wall) {
        bool was_watched = step_aside(true);
        return after_alone(was_watched, route(call));
    }
    if (option != PR_SET_SECCOMP || (mode != SECCOMP_MODE_STRICT && mode != SECCOMP_MODE_FILTER))
        return route(call);
    struct confinement_change change =
        confinement_begin((void *)call->argument[2], mode == SECCOMP_MODE_STRICT, false);
    long result = route(call);
    confinement_end(change, result == 0);
    return result;
}

static long prctl_by_libc(const struct sys_request *call)
{
    const long *argument = call->argument;
    return NEXT(prctl)((int)argument[0], argument[1], argument[2], argument[3], argument[4]);
}

EXPORT int prctl(int option, ...)
{
    struct sys_request call = {SYS_prctl, {option}};
    va_list rest;
    va_start(rest, option);
    for (size_t i = 1; i <= 4; i++)
        call.argument[i] = va_arg(rest, long);
    va_end(rest);
    return (int)prctl_by(prctl_by_libc, &call);
}

long raw_prctl(const struct sys_request *call)
{
    return prctl_by(raw_pass, call);
}

long raw_confine(const struct sys_request *call)
{
    bool was_watched = step_aside(true);
    return after_alone(was_watched, raw_pass(call));
}

long raw_capset(const struct sys_request *call)
{
    bool was_watched = step_aside(false);
    return after_alone(was_watched, raw_pass(call));
}

/* Shells and make set the user that they already are, which needs no descriptor kept. */
static bool is_other(uid_t user)
{
    return user != (uid_t)-1 && user != sys_call(SYS_geteuid);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define CONFINING(name, parameters, arguments, condition)                                          \
    DECLARE_NEXT(name);                                                                            \
    EXPORT int name parameters                                                                     \
    {                                                                                              \
        bool was_watched = step_aside(condition);                                                  \
        return (int)after_alone(was_watched, NEXT(name) arguments);                                \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
CONFINING(chroot, (const char *path), (path), true)
CONFINING(unshare, (int flags), (flags), flags & (CLONE_NEWNS | CLONE_NEWUSER))
CONFINING(setns, (int fd, int type), (fd, type), !type || type & (CLONE_NEWNS | CLONE_NEWUSER))
CONFINING(setuid, (uid_t user), (user), is_other(user))
CONFINING(seteuid, (uid_t user), (user), is_other(user))
CONFINING(setreuid, (uid_t real, uid_t user), (real, user), is_other(user))
CONFINING(setresuid, (uid_t real, uid_t user, uid_t saved), (real, user, saved), is_other(user))
/* libc makes every thread change its groups, and aborts if a helper lacks the caller's right to. */
CONFINING(setgid, (gid_t group), (group), false)
CONFINING(setegid, (gid_t group), (group), false)
CONFINING(setregid, (gid_t real, gid_t group), (real, group), false)
CONFINING(setresgid, (gid_t real, gid_t group, gid_t saved), (real, group, saved), false)
CONFINING(setgroups, (size_t count, const gid_t *groups), (count, groups), false)
CONFINING(initgroups, (const char *user, gid_t group), (user, group), false)
/* A helper must not keep the capabilities that the host gives up. */
EXPORT int capset(void *header, const void *data);
CONFINING(capset, (void *header, const void *data), (header, data), false)
/* clang-format on */
