/* Allows itself four system calls, and treats a SIGSYS for any other as a violation, as browsers
 * do. A profiler must cause none. */
#include "filter.h"
#include "signals.h"

static void violation(int sig, siginfo_t *info, void *context)
{
    CHECK(info->si_syscall == SYS_getppid);
    count_signal(sig);
}

int main(void)
{
    handle_info(SIGSYS, violation, 0);
    warm_up();
    filter_install(BARE_FILTER(SECCOMP_RET_TRAP), BY_SECCOMP);
    burn_cpu(0.2);
    getppid();
    CHECK(caught[SIGSYS] == 1);
    return ok();
}
