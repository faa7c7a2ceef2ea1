/* Has no handlers, so its filter does not allow the return from one.
 * A profiler must stop signalling before that filter takes hold. */
#include "filter.h"

int main(void)
{
    burn_cpu(0.2);
    filter_install(FILTER(SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS, SYS_clock_gettime, SYS_write,
                          SYS_exit_group),
                   BY_PRCTL);
    spin(0.05);
    return ok();
}
