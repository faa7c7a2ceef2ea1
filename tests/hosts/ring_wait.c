/* Has no handlers, and waits on an io_uring, which runs the kernel's deferred work as it waits.
 * A profiler's signal, raised by that work, must not make the wait fail with EINTR. */
#include "host.h"
#include <linux/io_uring.h>

int main(void)
{
#ifndef __x86_64__
    skip("only on x86-64 can the wait be repeated");
#endif
    struct io_uring_params parameters = {};
    long ring = syscall(SYS_io_uring_setup, 8, &parameters);
    if (ring < 0 || !(parameters.features & IORING_FEAT_EXT_ARG))
        skip("no io_uring");
    burn_cpu(0.2);
    for (int i = 0; i < 5000; i++) {
        struct timespec timeout = {0, 1000};
        struct io_uring_getevents_arg argument = {.ts = (unsigned long)&timeout};
        CHECK(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS | IORING_ENTER_EXT_ARG,
                      &argument, sizeof argument) == -1 &&
              errno == ETIME);
    }
    return ok();
}
