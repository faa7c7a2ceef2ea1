/* Starts copies of itself under filters that kill for opening a file to write, and for prctl.
 * A profiler loaded there must judge the filter by its own real arguments. */
#include "filter.h"

static void confine(int by_flags)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, by_flags ? SYS_openat : SYS_prctl, by_flags ? 0 : 2, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_WRONLY | O_RDWR | O_CREAT, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    set_limit(RLIMIT_CORE, 0);
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){COUNT(rules), rules}) ==
          0);
    execl(SELF, "confined", by_flags ? "idle" : "burn", nullptr);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        burn_cpu(strcmp(argv[1], "burn") == 0 ? 0.2 : 0);
        return 0;
    }
    CHECK(in_child(confine, 1) == 0 && in_child(confine, 0) == 0);
    return ok();
}
