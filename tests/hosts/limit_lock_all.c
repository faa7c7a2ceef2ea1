/* Locks all its memory under the usual 8 MiB limit, as audio and key servers do.
 * A profiler's mappings, even untouched ones, count against that limit. */
#include "host.h"

int main(void)
{
    struct rlimit limit;
    if (!ON_MUSL && !GLIBC_SINCE(34) && geteuid() != 0)
        skip("libdl and libpthread, which the shim needs here, may span 2 MiB each");
    CHECK(getrlimit(RLIMIT_MEMLOCK, &limit) == 0);
    if (limit.rlim_max < 8 << 20)
        skip("the locked-memory limit is below 8 MiB");
    set_limit(RLIMIT_MEMLOCK, 8 << 20);
    warm_up();
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    burn_cpu(0.2);
    return ok();
}
