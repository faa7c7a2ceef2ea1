/* Blocks and ignores every signal, or none, then starts children in every way, with and without
 * the profiler. Each child must inherit exactly the host's mask and ignored signals. */
#include "signals.h"
#include <spawn.h>

static void check_inherited(int all)
{
    CHECK(same_signals(current_mask(), all ? all_signals() : only(0)));
    EACH_SIGNAL (sig)
        if (sig != SIGCHLD)
            CHECK_FOR(sig, action_of(sig).sa_handler == (all ? SIG_IGN : SIG_DFL));
    CHECK(same_signals(pending_signals(), only(0)));
}

static void start_children(char *state, char **envp)
{
    char *argv[] = {"child", state, nullptr};
    pid_t pid = fork();
    if (pid == 0)
        _exit(execve(SELF, argv, envp));
    CHECK(wait_status(pid) == 0);
    pid = vfork();
    if (pid == 0)
        _exit(execve(SELF, argv, envp));
    CHECK(wait_status(pid) == 0);
    CHECK(posix_spawn(&pid, SELF, nullptr, nullptr, argv, envp) == 0 && wait_status(pid) == 0);
    CHECK(posix_spawnp(&pid, SELF, nullptr, nullptr, argv, envp) == 0 && wait_status(pid) == 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        check_inherited(argv[1][0] == '1');
        return 0;
    }
    warm_up();
    for (int all = 0; all < 2; all++) {
        handle_all(all ? SIG_IGN : SIG_DFL, 0);
        handle(SIGCHLD, SIG_DFL, 0);
        set_mask(all ? all_signals() : only(0));
        CHECK(in_child(check_inherited, all) == 0);
        start_children(all ? "1" : "0", environ);
        start_children(all ? "1" : "0", (char *[]){nullptr});
    }
    burn_cpu(0.2);
    return ok();
}
