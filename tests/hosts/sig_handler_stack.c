/* Has handlers that need a large stack and do not ask for the alternate one, then ones that do.
 * A profiler must run each on the stack that the kernel would have chosen. */
#include "signals.h"

enum { SIZE = 1 << 20 };
static char *volatile frame;

static void handler(int sig)
{
    volatile char scratch[SIZE / 2];
    for (int i = sizeof scratch - 1; i >= 0; i -= 1024)
        scratch[i] = 1;
    frame = __builtin_frame_address(0);
}

static void check_all_run_within(int flags, const char *low, size_t size)
{
    handle_all(handler, flags);
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, raise(sig) == 0 && frame > low && frame < low + size);
}

int main(void)
{
    char *here = __builtin_frame_address(0), *other = guarded(SIZE);
    warm_up();
    check_all_run_within(0, here - SIZE, SIZE);
    check_all_run_within(SA_ONSTACK, here - SIZE, SIZE);
    CHECK(sigaltstack(&(stack_t){.ss_sp = other, .ss_size = SIZE}, nullptr) == 0);
    check_all_run_within(0, here - SIZE, SIZE);
    check_all_run_within(SA_ONSTACK, other, SIZE);
    burn_cpu(0.2);
    return ok();
}
