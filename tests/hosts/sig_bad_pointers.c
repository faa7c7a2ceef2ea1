/* Probes addresses by handing them to rt_sigprocmask, as Abseil and the LLVM unwinder do.
 * A profiler that looks at the arguments must let the kernel refuse a bad one. */
#include "host.h"

int main(void)
{
    char *good = guarded(4096), *bad = good - 4096;
    warm_up();
    CHECK(syscall(SYS_rt_sigprocmask, ~0, good, nullptr, 8) == -1 && errno == EINVAL);
    CHECK(syscall(SYS_rt_sigprocmask, ~0, bad, nullptr, 8) == -1 && errno == EFAULT);
    burn_cpu(0.2);
    return ok();
}
