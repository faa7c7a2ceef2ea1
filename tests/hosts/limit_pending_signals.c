/* Allows itself no queued signals, so no new timer either, and a signal may lose its siginfo.
 * A profiler must still know its own signals from the host's. */
#include "signals.h"

static void *worker(void *arg)
{
    spin(0.05);
    return nullptr;
}

int main(void)
{
    handle_all(count_signal, 0);
    burn_cpu(0.2);
    set_limit(RLIMIT_SIGPENDING, 0);
    spin(0.05);
    join_thread(start_thread(worker, nullptr));
    check_each_caught(0);
    return ok();
}
