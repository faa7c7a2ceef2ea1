/* Makes all but four system calls fail.
 * A profiler must not retry for ever, trust a failed call, or leave its errno behind. */
#include "filter.h"

int main(void)
{
    filter_install(BARE_FILTER(SECCOMP_RET_ERRNO | EINTR), BY_RAW_PRCTL);
    errno = EDOM;
    burn_cpu(0.2);
    CHECK(errno == EDOM);
    return ok();
}
