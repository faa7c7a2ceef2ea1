/* Starts a copy of itself under a filter that kills for the debugging calls, as systemd's do.
 * A profiler loaded into that copy must find out without being killed, and leave no child. */
#include "filter.h"

static void confine(int action)
{
    filter_install(DEBUG_FILTER(action), BY_PRCTL);
    execl(SELF, "confined", "copy", nullptr);
    _exit(127);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        burn_cpu(0.05);
        join_thread(start_thread(burner, nullptr));
        return !(waitpid(-1, nullptr, __WALL | WNOHANG) == -1 && errno == ECHILD);
    }
    CHECK(in_child(confine, (int)SECCOMP_RET_KILL_PROCESS) == 0);
    CHECK(in_child(confine, SECCOMP_RET_TRAP) == 0);
    return ok();
}
