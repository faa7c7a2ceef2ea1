/* Has no handlers, so it expects large reads and writes never to come back short.
 * A profiler that samples in the kernel must not leave a signal pending there. */
#include "host.h"
#include <poll.h>
#include <sys/random.h>

int main(void)
{
    static char buffer[4 << 20];
    int zero = open("/dev/zero", O_RDONLY);
    CHECK(zero >= 0);
    for (double end = cpu_now() + 0.2; cpu_now() < end;) {
        CHECK(read(zero, buffer, sizeof buffer) == sizeof buffer);
        CHECK(getrandom(buffer, 64 << 10, 0) == 64 << 10);
        CHECK(ppoll(nullptr, 0, &(struct timespec){0, 10000}, nullptr) == 0);
    }
    burn_cpu(0.2);
    return ok();
}
