/* Is ended by SIGTERM, for which it has no handler, while a thread computes.
 * A profiler must keep the status and the samples. expect: 143 */
#include "host.h"

int main(void)
{
    start_thread(burner, nullptr);
    burn_cpu(0.2);
    ok();
    kill(getpid(), SIGTERM);
    spin(10);
    return 1;
}
