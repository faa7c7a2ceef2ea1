/* Computes only after main has returned, in an atexit handler and a destructor that starts a
 * thread. A profiler must still be measuring. burns: 0.4 */
#include "host.h"

static void at_exit(void)
{
    burn_cpu(0.2);
}

[[gnu::destructor]] static void destructor(void)
{
    join_thread(start_thread(burner, nullptr));
    ok();
}

int main(void)
{
    return atexit(at_exit);
}
