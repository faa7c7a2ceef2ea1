/* Usage: actions           lists things that programs do, and that pass through the shim
 *        actions NAME      does that one for a while, and prints the nanoseconds that it takes
 */
#include <dlfcn.h>
#include <setjmp.h>
#include <spawn.h>
#include <ucontext.h>

#include "tests/bench/clock.h"

enum { DURATION = 200000000 };

static char *const true_arguments[] = {"/bin/true", nullptr};

static void block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

static void on_signal(int signal)
{
}

static void set_handler(void)
{
    struct sigaction before;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, &before);
}

static void take_signal(void)
{
    static int is_set;
    if (!is_set++)
        set_handler();
    CHECK(raise(SIGUSR1) == 0);
}

static void jump(void)
{
    sigjmp_buf place;
    if (!sigsetjmp(place, 1))
        siglongjmp(place, 1);
}

static void switch_context(void)
{
    static ucontext_t earlier, here;
    static volatile int is_back;
    is_back = 0;
    getcontext(&earlier);
    if (!is_back++)
        swapcontext(&here, &earlier);
}

static void close_descriptor(void)
{
    close(dup(STDOUT_FILENO));
}

static void raw_call(void)
{
    syscall(SYS_getppid);
}

static void load_library(void)
{
    dlclose(dlopen("libz.so.1", RTLD_NOW));
}

static int there[2], back[2];

static void *echo(void *unused)
{
    for (char byte; read(there[0], &byte, 1) == 1;)
        CHECK(write(back[1], &byte, 1) == 1);
    return unused;
}

static void switch_threads(void)
{
    char byte = 0;
    if (!there[0]) {
        CHECK(pipe(there) == 0 && pipe(back) == 0);
        start_thread(echo, nullptr);
    }
    CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
}

static void fork_exit(void)
{
    if (fork() == 0)
        _exit(0);
    wait(nullptr);
}

static void fork_exec(void)
{
    if (fork() == 0)
        _exit(execv(true_arguments[0], true_arguments));
    wait(nullptr);
}

static void spawn(void)
{
    CHECK(posix_spawn(&(pid_t){}, true_arguments[0], nullptr, nullptr, true_arguments, environ) ==
          0);
    wait(nullptr);
}

static const struct {
    const char *name;
    void (*act)(void);
} actions[] = {
    {"block and unblock signals", block_signals},
    {"sigaction", set_handler},
    {"raise and handle a signal", take_signal},
    {"sigsetjmp and siglongjmp", jump},
    {"getcontext and swapcontext", switch_context},
    {"dup and close", close_descriptor},
    {"syscall", raw_call},
    {"dlopen and dlclose", load_library},
    {"switch to a thread and back", switch_threads},
    {"fork and exit", fork_exit},
    {"fork and exec", fork_exec},
    {"posix_spawn", spawn},
};

/* The clock is read ever more seldom. */
static uint64_t cost_of(void (*act)(void))
{
    uint64_t start = now(), done = 0;
    while (now() - start < DURATION)
        for (uint64_t end = done + done / 16 + 1; done < end; done++)
            act();
    return (now() - start) / (done ? done : 1);
}

int main(int argc, char **argv)
{
    warm_up();
    for (size_t i = 0; i < sizeof actions / sizeof *actions; i++) {
        if (argc == 1)
            puts(actions[i].name);
        else if (strcmp(argv[1], actions[i].name) == 0)
            printf("%llu\n", (unsigned long long)cost_of(actions[i].act));
    }
    return 0;
}
