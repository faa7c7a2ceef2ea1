/* Aborts. A profiler must keep the status and the samples. expect: 134 */
#include "host.h"

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    burn_cpu(0.2);
    ok();
    abort();
}
