/* Replaces itself through each exec function, into an image with no profiler and all signals
 * blocked. A profiler must pass the arguments on, and leave nothing pending or armed. burns: 0.1 */
#include "signals.h"

enum { WAYS = 11 };

static void replace(int way)
{
    char *argv[] = {"child", "a b", "", nullptr}, *envp[] = {"ONLY=1", nullptr};
    set_mask(all_signals());
    burn_cpu(0.02);
    environ = envp;
    switch (way) {
    case 0:
        execl(SELF, "child", "a b", "", nullptr);
        break;
    case 1:
        execle(SELF, "child", "a b", "", nullptr, envp);
        break;
    case 2:
        execlp(SELF, "child", "a b", "", nullptr);
        break;
    case 3:
        execv(SELF, argv);
        break;
    case 4:
        execve(SELF, argv, envp);
        break;
    case 5:
        execvp(SELF, argv);
        break;
    case 6:
        execvpe(SELF, argv, envp);
        break;
    case 7:
        fexecve(open(SELF, O_RDONLY), argv, envp);
        break;
    case 8:
        execveat(AT_FDCWD, SELF, argv, envp, 0);
        break;
    case 9:
        syscall(SYS_execve, SELF, argv, envp);
        break;
    default:
        syscall(SYS_execveat, AT_FDCWD, SELF, argv, envp, 0);
    }
    CHECK(!"exec");
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        CHECK(argc == 3 && !strcmp(argv[1], "a b") && !argv[2][0]);
        CHECK(getenv("ONLY") && !getenv("LD_PRELOAD"));
        spin(0.01);
        CHECK(same_signals(current_mask(), all_signals()));
        return !same_signals(pending_signals(), only(0));
    }
    for (int way = 0; way < WAYS; way++)
        CHECK(in_child(replace, way) == 0);
    return ok();
}
