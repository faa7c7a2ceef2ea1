/* Makes children by _Fork, clone and the bare system call, none of which runs fork handlers.
 * A profiler must follow them, and must not let them write into the parent's profile. burns: 0.3 */
#include "host.h"
#include <sched.h>

static int child(void *arg)
{
    burn_cpu(0.1);
    exit(7);
}

int main(void)
{
    warm_up();
    pid_t pid = _Fork();
    if (pid == 0)
        child(nullptr);
    CHECK(wait_status(pid) == 7);
    pid = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    if (pid == 0)
        child(nullptr);
    CHECK(wait_status(pid) == 7);
    CHECK(wait_status(clone(child, guarded(256 << 10) + (256 << 10), SIGCHLD, nullptr)) == 7);
    return ok();
}
