/* Enters strict mode, which leaves only read, write, exit and the return from a handler, and on
 * x86-64 forbids reading the time stamp counter, which the vDSO's clocks use. */
#include "filter.h"

int main(void)
{
    burn_cpu(0.2);
    if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) != 0)
        skip("strict mode cannot follow a filter");
    multiply(50000000);
    ok();
    syscall(SYS_exit, 0);
    return 1;
}
