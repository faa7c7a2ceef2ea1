/* Computes inside its own signal handler on an alternate stack sized for that handler.
 * A profiler must neither overflow that stack nor replace it. */
#include "host.h"

static char *stack;
static size_t size;
static volatile sig_atomic_t ran_there;

static void handler(int sig)
{
    char *frame = __builtin_frame_address(0);
    burn_cpu(0.3);
    ran_there = frame > stack && frame < stack + size;
}

int main(void)
{
    size = SIGNAL_FRAME_SIZE + 4096;
    stack = guarded(size);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, nullptr) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
                    nullptr) == 0);
    cpu_now(); /* bind clock_gettime while the stack is large */
    raise(SIGUSR1);
    CHECK(ran_there);
    return ok();
}
