/* Uses up every descriptor that its limit allows, then starts a thread and computes.
 * A profiler must leave it the whole limit, and measure without a descriptor. */
#include "host.h"

int main(void)
{
    int opened = 0;
    set_limit(RLIMIT_NOFILE, 32);
    while (open("/dev/null", O_RDONLY) >= 0)
        opened++;
    CHECK(errno == EMFILE && opened == 32 - 3);
    join_thread(start_thread(burner, nullptr));
    return ok();
}
