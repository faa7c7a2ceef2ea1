/* Crashes on a thread; its handler reports, then lets the fault happen again.
 * A profiler must keep the status and the samples. expect: 139 */
#include "signals.h"

static void report(int sig)
{
    ok();
}

static void *crash(void *forbidden)
{
    burn_cpu(0.2);
    *(volatile char *)forbidden = 1;
    return nullptr;
}

int main(void)
{
    set_limit(RLIMIT_CORE, 0);
    handle(SIGSEGV, report, SA_RESETHAND);
    join_thread(start_thread(crash, guarded(4096) - 1));
    return 1;
}
