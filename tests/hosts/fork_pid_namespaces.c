/* Runs two children that are each pid 1 of a namespace of their own.
 * A profiler must not name their files by pid alone. */
#include "host.h"
#include <sched.h>

static void init(int arg)
{
    CHECK(getpid() == 1);
    burn_cpu(0.1);
}

static void contain(int arg)
{
    if (unshare(CLONE_NEWPID) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWPID) != 0)
        skip("no pid namespaces");
    _exit(in_child(init, 0));
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        int status = in_child(contain, 0);
        if (status != 0)
            return status;
    }
    return ok();
}
