/* Exits from a handler on a small alternate stack. A profiler's last work must not overflow it. */
#include "host.h"

static void (*volatile bound_exit)(int) = _exit; /* binding it lazily would take more room */

static void leave(int)
{
    CHECK(write(STDOUT_FILENO, "ok\n", 3) == 3);
    bound_exit(0);
}

static char *lowest;

static void note_depth(int)
{
    lowest = __builtin_frame_address(0);
}

static void raise_on(char *stack, size_t size, void (*handler)(int))
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = size}, nullptr) == 0);
    CHECK(sigaction(SIGTERM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK},
                    nullptr) == 0);
    CHECK(raise(SIGTERM) == 0);
}

int main(int argc, char **argv)
{
    enum { LARGE = 64 << 10, ROOM = 2 << 10 }; /* beyond the kernel's frame */
    char *stack = guarded(LARGE);
    warm_up();
    raise_on(stack, LARGE, note_depth);
    CHECK(write(STDOUT_FILENO, "", 0) == 0);
    burn_cpu(0.2);
    if (argc > 1)
        sleep((unsigned)strtoul(argv[1], nullptr, 10));
    raise_on(stack, (size_t)(stack + LARGE - lowest) + ROOM, leave);
    return 1;
}
