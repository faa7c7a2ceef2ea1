#include "report/cmd/child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "include/units.h"
#include "report/cmd/setting_flags.h"

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNALLED = 128 };

/* The signals that we wait for, and what the commands must get back. */
static struct {
    bool taken;
    sigset_t watched, mask;
    struct sigaction on_child, on_pipe;
} signals;

uint64_t monotonic_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

static void signals_take(void)
{
    static const int watched[] = {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

    if (signals.taken)
        return;
    signals.taken = true;
    sigemptyset(&signals.watched);
    for (size_t i = 0; i < sizeof watched / sizeof *watched; i++)
        sigaddset(&signals.watched, watched[i]);
    sigprocmask(SIG_BLOCK, &signals.watched, &signals.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &signals.on_child);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, &signals.on_pipe);
}

[[noreturn]] static void become(char **argv, int errors)
{
    sigaction(SIGCHLD, &signals.on_child, nullptr);
    sigaction(SIGPIPE, &signals.on_pipe, nullptr);
    sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
    execvp(argv[0], argv);
    int error = errno;
    _exit(write(errors, &error, sizeof error) < 0 ? STATUS_CANNOT_RUN : STATUS_NOT_FOUND);
}

/* Returns 0 or an errno. The pipe closes with no word in it when the exec succeeds. */
static int spawn(struct child *child, char **argv)
{
    int errors[2];

    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    child->pid = fork();
    int error = child->pid < 0 ? errno : 0;
    if (child->pid == 0)
        become(argv, errors[1]);
    close(errors[1]);
    if (!error && read(errors[0], &error, sizeof error) > 0)
        waitpid(child->pid, nullptr, 0);
    close(errors[0]);
    return error;
}

bool child_start(struct child *child, char **argv)
{
    signals_take();
    *child = (struct child){.started = monotonic_ns()};
    int error = argv[0] ? spawn(child, argv) : 0;
    if (!error)
        return true;
    child->status = error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
    problem_report(&problems_to_stderr, "cannot run %s: %s; check %s", argv[0],
                   error == ENOENT ? "command not found" : strerror(error),
                   error == ENOENT ? "its name, PATH and any #! line" : "that it is a program");
    return false;
}

static uint64_t ns_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_usec * 1000;
}

static bool reap(struct child *child)
{
    struct rusage usage;
    int status;

    if (wait4(child->pid, &status, WNOHANG, &usage) != child->pid)
        return false;
    child->usage = (struct format_usage){{
        [USAGE_CPU_NS] = ns_of(usage.ru_utime) + ns_of(usage.ru_stime),
        [USAGE_USER_NS] = ns_of(usage.ru_utime),
        [USAGE_SYSTEM_NS] = ns_of(usage.ru_stime),
        [USAGE_MINOR_FAULTS] = (uint64_t)usage.ru_minflt,
        [USAGE_MAJOR_FAULTS] = (uint64_t)usage.ru_majflt,
        [USAGE_VOLUNTARY_SWITCHES] = (uint64_t)usage.ru_nvcsw,
        [USAGE_FORCED_SWITCHES] = (uint64_t)usage.ru_nivcsw,
    }};
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->signal ? STATUS_SIGNALLED + child->signal : WEXITSTATUS(status);
    return true;
}

static void pass_on(struct child *child, const siginfo_t *info)
{
    int number = info->si_signo;
    /* The terminal has already sent these to the command too. */
    bool from_keys = info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);

    if (number == SIGCHLD)
        return;
    child->interrupted |= number != SIGUSR1 && number != SIGUSR2;
    if (child->pid && !from_keys && info->si_pid != child->pid)
        kill(child->pid, number);
}

bool child_wait(struct child *child, uint64_t deadline)
{
    siginfo_t info;

    while (child->pid ? !reap(child) : !child->interrupted) {
        uint64_t now = monotonic_ns();
        if (now >= deadline)
            return false;
        uint64_t left =
            deadline - now < 3600 * NS_PER_SECOND ? deadline - now : 3600 * NS_PER_SECOND;
        struct timespec timeout = {(time_t)(left / NS_PER_SECOND), (long)(left % NS_PER_SECOND)};
        if (sigtimedwait(&signals.watched, &info, &timeout) > 0)
            pass_on(child, &info);
    }
    child->ended = monotonic_ns();
    return true;
}

int child_pass_status(const struct child *child)
{
    sigset_t interrupt;

    if (child->signal == SIGINT) {
        fflush(nullptr);
        sigemptyset(&interrupt);
        sigaddset(&interrupt, SIGINT);
        sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
        raise(SIGINT);
        sigprocmask(SIG_UNBLOCK, &interrupt, nullptr);
    }
    return child->status;
}
