/* Usage: deny_perf errno|kill|usage|errno-copies|kill-copies COMMAND...
 * Runs a command under a seccomp filter that answers perf_event_open with EPERM, as Docker's does,
 * or kills for it, as systemd's do; or kills for getrusage; or answers
 * process_vm_readv and process_vm_writev in one of those ways. */
#include "tests/hosts/filter.h"

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    unsigned action =
        strncmp(argv[1], "errno", 5) ? SECCOMP_RET_KILL_PROCESS : SECCOMP_RET_ERRNO | EPERM;
    int call = strcmp(argv[1], "usage") ? SYS_perf_event_open : SYS_getrusage;
    filter_install(strstr(argv[1], "copies") ? FILTER(action, SECCOMP_RET_ALLOW,
                                                      SYS_process_vm_readv, SYS_process_vm_writev)
                                             : FILTER(action, SECCOMP_RET_ALLOW, call),
                   BY_PRCTL);
    execvp(argv[2], argv + 2);
    perror(argv[2]);
    return 127;
}
