/* Ends threads by the bare exit system call, so that no destructor runs, and starts more.
 * A profiler must not trust what it kept about a thread that vanished. burns: 0.1 */
#include "host.h"

static void *vanish(void *arg)
{
    burn_cpu(0.02);
    syscall(SYS_exit, 0);
    return nullptr;
}

int main(void)
{
    for (int i = 0; i < 15; i++)
        join_thread(start_thread(vanish, nullptr));
    return ok();
}
