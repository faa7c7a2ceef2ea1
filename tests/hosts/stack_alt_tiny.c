/* Registers the smallest alternate stack that the kernel takes, and never uses it.
 * A profiler must not run its own handler there. */
#include "host.h"

int main(void)
{
    warm_up();
    stack_t tiny = {.ss_sp = guarded(64 << 10), .ss_size = 2048};
    while (sigaltstack(&tiny, nullptr) != 0) {
        CHECK(errno == ENOMEM && tiny.ss_size < 32 << 10);
        tiny.ss_size += 1024;
    }
    burn_cpu(0.2);
    return ok();
}
