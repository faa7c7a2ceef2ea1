/* Computes inside its own signal handler on an alternate stack sized for that handler.
 * A profiler must neither overflow that stack nor replace it. */
#include "host.h"
#include <sys/mman.h>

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
    size_t guard = 64 << 10;
    size = sysconf(_SC_MINSIGSTKSZ) + 4096;
    stack = mmap(NULL, guard + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(stack != MAP_FAILED);
    stack += guard;
    CHECK(mprotect(stack, size, PROT_READ | PROT_WRITE) == 0);
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, NULL) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
                    NULL) == 0);
    cpu_now(); /* bind clock_gettime while the stack is large */
    raise(SIGUSR1);
    CHECK(ran_there);
    return ok();
}
