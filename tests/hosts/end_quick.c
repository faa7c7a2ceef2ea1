/* Ends children by _Exit, quick_exit, the bare system call, and exit in a signal handler.
 * A profiler must keep each status and the samples. */
#include "signals.h"

static void end_by(int way)
{
    burn_cpu(0.06);
    switch (way) {
    case 1:
        _Exit(way);
    case 2:
        quick_exit(way);
    case 3:
        syscall(SYS_exit_group, way);
        break;
    default:
        handle(way, exit, 0);
        raise(way);
    }
}

int main(void)
{
    for (int way = 1; way <= 4; way++)
        CHECK(in_child(end_by, way) == way);
    return ok();
}
