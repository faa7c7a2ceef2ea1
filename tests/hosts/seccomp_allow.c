/* Confines itself to the four system calls it needs; any other is fatal.
 * A profiler must make none of its own afterwards, while sampling or at exit. */
#include "filter.h"

int main(void)
{
    filter_install(BARE_FILTER(SECCOMP_RET_KILL_PROCESS), BY_PRCTL);
    burn_cpu(0.3);
    return ok();
}
