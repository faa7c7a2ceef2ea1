/* Usage: deny_perf errno|kill|usage COMMAND...
 * Runs a command under a seccomp filter that answers perf_event_open with EPERM, as Docker's does,
 * or kills for it, as systemd's do; or kills for getrusage. */
#include "tests/hosts/filter.h"

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    unsigned action =
        strcmp(argv[1], "errno") ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;
    int call = strcmp(argv[1], "usage") ? SYS_perf_event_open : SYS_getrusage;
    filter_install(FILTER(action, SECCOMP_RET_ALLOW, call), BY_PRCTL);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
