/* The ways to fork that run no fork handlers, and the ways to exit that run no exit handlers. */
#include <sched.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "preload/raw.h"
#include "runtime/libc.h"
#include "runtime/process.h"
#include "runtime/sigsafe/kernel/memory.h"
#include "runtime/threads.h"

/* A child that shares any of these with its parent, or has new thread-local storage, is no fork. */
#define NOT_A_FORK (CLONE_VM | CLONE_FILES | CLONE_SETTLS)

EXPORT int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                             void *library);

DECLARE_NEXT(_Fork);
DECLARE_NEXT(clone);
DECLARE_NEXT(_exit);
DECLARE_NEXT(daemon);

/* glibc links a pthread_atfork into each program, which calls this. */
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                      void *library)
{
    process_watch_forks();
    return libc_at_fork(prepare, parent, child, library);
}

EXPORT int pthread_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    return __register_atfork(prepare, parent, child, nullptr);
}

static long after_fork(long result)
{
    if (result == 0)
        process_after_fork_in_child();
    else
        process_after_fork_in_parent();
    return result;
}

EXPORT pid_t _Fork(void)
{
    process_before_fork();
    return (pid_t)after_fork(NEXT(_Fork)());
}

static uint64_t flags_of(const struct sys_request *call)
{
    const uint64_t *arguments = (void *)call->argument[0];
    if (call->number == SYS_clone3)
        return memory_is_bad(arguments, sizeof *arguments) ? NOT_A_FORK : *arguments;
    return call->number == SYS_clone ? (uint64_t)call->argument[0] : 0;
}

long raw_fork(const struct sys_request *call)
{
    if (flags_of(call) & NOT_A_FORK)
        return raw_pass(call);
    process_before_fork();
    return after_fork(raw_pass(call));
}

struct child {
    int (*function)(void *);
    void *argument;
};

static int start_child(void *argument)
{
    const struct child *child = argument;
    process_after_fork_in_child();
    int status = child->function(child->argument);
    process_exit();
    return status;
}

EXPORT int clone(int (*function)(void *), void *stack, int flags, void *argument, ...)
{
    va_list rest;
    va_start(rest, argument);
    void *parent_tid = va_arg(rest, void *);
    void *tls = va_arg(rest, void *);
    void *child_tid = va_arg(rest, void *);
    va_end(rest);
    if (flags & NOT_A_FORK || !function)
        return NEXT(clone)(function, stack, flags, argument, parent_tid, tls, child_tid);
    struct child child = {function, argument};
    process_before_fork();
    return (int)after_fork(
        NEXT(clone)(start_child, stack, flags, &child, parent_tid, tls, child_tid));
}

EXPORT void _exit(int status)
{
    process_exit();
    NEXT(_exit)(status);
    __builtin_unreachable();
}
EXPORT_ALIAS(_Exit, _exit);

/* The parent exits inside libc, past the hook above. */
EXPORT int daemon(int keeps_folder, int keeps_descriptors)
{
    process_exit();
    int result = NEXT(daemon)(keeps_folder, keeps_descriptors);
    process_cancel_exit();
    return result;
}

long raw_exit(const struct sys_request *call)
{
    if (call->number == SYS_exit_group)
        process_exit();
    else
        threads_end_by_hand();
    return raw_pass(call);
}
