/* Every way to start a program. Inside libc each goes straight to the kernel, so each needs a hook.
 */
#include <alloca.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "preload/raw.h"
#include "runtime/launch.h"
#include "runtime/libc.h"
#include "runtime/process.h"

DECLARE_NEXT(execve);
DECLARE_NEXT(execvpe);
DECLARE_NEXT(fexecve);
DECLARE_NEXT(posix_spawn);
DECLARE_NEXT(posix_spawnp);
DECLARE_NEXT(system);
DECLARE_NEXT(popen);

struct call {
    struct next *next;
    int fd;
    const char *path;
    char *const *argv;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static long exec_path(const void *argument, char *const *envp)
{
    const struct call *call = argument;
    return ((typeof(&execve))next_address(call->next))(call->path, call->argv, envp);
}

static int exec_by(struct next *next, const char *path, char *const *argv, char *const *envp)
{
    return (int)launch_exec(exec_path, &(struct call){.next = next, .path = path, .argv = argv},
                            envp);
}

EXPORT int execve(const char *path, char *const argv[], char *const envp[])
{
    return exec_by(&next_execve, path, argv, envp);
}

EXPORT int execv(const char *path, char *const argv[])
{
    return exec_by(&next_execve, path, argv, environ);
}

EXPORT int execvpe(const char *file, char *const argv[], char *const envp[])
{
    return exec_by(&next_execvpe, file, argv, envp);
}

EXPORT int execvp(const char *file, char *const argv[])
{
    return exec_by(&next_execvpe, file, argv, environ);
}

static int exec_list(struct next *next, const char *path, const char *first, va_list rest,
                     bool has_envp)
{
    va_list counting;
    size_t count = 1;
    va_copy(counting, rest);
    while (va_arg(counting, char *))
        count++;
    va_end(counting);
    const char **argv = alloca((count + 1) * sizeof *argv);
    argv[0] = first;
    for (size_t i = 1; i <= count; i++)
        argv[i] = va_arg(rest, char *);
    return exec_by(next, path, (char *const *)argv, has_envp ? va_arg(rest, char **) : environ);
}

#define EXEC_LIST(name, next, has_envp)                                                            \
    EXPORT int name(const char *path, const char *first, ...)                                      \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(next, path, first, rest, has_envp);                                 \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, &next_execve, false)
EXEC_LIST(execle, &next_execve, true)
EXEC_LIST(execlp, &next_execvpe, false)

static long exec_descriptor(const void *argument, char *const *envp)
{
    const struct call *call = argument;
    return NEXT(fexecve)(call->fd, call->argv, envp);
}

EXPORT int fexecve(int fd, char *const argv[], char *const envp[])
{
    return (int)launch_exec(exec_descriptor, &(struct call){.fd = fd, .argv = argv}, envp);
}

static size_t place_of_envp(const struct sys_request *call)
{
    return call->number == SYS_execve ? 2 : 3;
}

static long exec_raw(const void *argument, char *const *envp)
{
    struct sys_request call = *(const struct sys_request *)argument;
    call.argument[place_of_envp(&call)] = (long)envp;
    return raw_pass(&call);
}

long raw_exec(const struct sys_request *call)
{
    return launch_exec(exec_raw, call, (char **)call->argument[place_of_envp(call)]);
}

EXPORT int execveat(int folder, const char *path, char *const argv[], char *const envp[], int flags)
{
    return (int)raw_exec(SYS_REQUEST(SYS_execveat, folder, path, argv, envp, flags));
}

static long spawn(const void *argument, char *const *envp)
{
    const struct call *call = argument;
    return ((typeof(&posix_spawn))next_address(call->next))(call->pid, call->path, call->actions,
                                                            call->attributes, call->argv, envp);
}

#define SPAWN(name)                                                                                \
    EXPORT int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,       \
                    const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])   \
    {                                                                                              \
        struct call call = {&next_##name, -1, path, argv, pid, actions, attributes};               \
        return (int)launch_spawn(spawn, &call, envp);                                              \
    }

SPAWN(posix_spawn)
SPAWN(posix_spawnp)

static void end_loan(void *loan)
{
    launch_end(loan);
}

EXPORT int system(const char *command)
{
    struct launch_loan loan = launch_begin();
    return libc_call_guarded(NEXT(system), command, end_loan, &loan);
}

EXPORT FILE *popen(const char *command, const char *mode)
{
    struct launch_loan loan = launch_begin();
    process_set_spawning(true); /* it forks, before glibc 2.29 */
    FILE *pipe = NEXT(popen)(command, mode);
    process_set_spawning(false);
    launch_end(&loan);
    return pipe;
}
