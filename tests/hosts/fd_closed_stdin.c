/* A daemon with standard input closed, so each file that a thread opens and closes is number 0.
 * A profiler that waits for a redirection to finish must not wait for ever, here at exit. */
#include "host.h"

static void *serve(void *arg)
{
    for (;; usleep(1000)) {
        int fd = open("/dev/null", O_RDONLY);
        CHECK(fd >= 0 && close(fd) == 0);
    }
    return arg;
}

int main(void)
{
    CHECK(close(0) == 0);
    start_thread(serve, nullptr);
    burn_cpu(0.2);
    return ok();
}
