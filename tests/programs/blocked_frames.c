/* Sleeps under frames that are hard to walk without a frame pointer, each for 40 ms. */
#include <alloca.h>
#include <ucontext.h>

#include "tests/hosts/host.h"

#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

static const struct timespec length = {.tv_nsec = 40000000};

/* syscall() saves no register, so nothing below its caller has the frame pointer. */
#define SLEEP()                                                                                    \
    do {                                                                                           \
        syscall(SYS_nanosleep, &length, nullptr);                                                  \
        NO_TAIL_CALL();                                                                            \
    } while (0)

KEEP_FRAME void litter(int depth)
{
    if (depth)
        litter(depth - 1);
    NO_TAIL_CALL();
}

KEEP_FRAME void plain(void)
{
    SLEEP();
}

KEEP_FRAME void large_frame(void)
{
    char untouched[1000];
    __asm__ volatile("" : : "r"(untouched) : "memory");
    SLEEP();
}

KEEP_FRAME void sized_frame(size_t size)
{
    __asm__ volatile("" : : "r"(alloca(size)) : "memory");
    SLEEP();
}

KEEP_FRAME void by_pointer(void)
{
    char untouched[400];
    __asm__ volatile("" : : "r"(untouched) : "memory");
    SLEEP();
}

KEEP_FRAME void deep(int depth)
{
    char some[100];
    __asm__ volatile("" : : "r"(some) : "memory");
    if (depth)
        deep(depth - 1);
    else
        SLEEP();
    NO_TAIL_CALL();
}

KEEP_FRAME void in_handler(int signal)
{
    SLEEP();
}

KEEP_FRAME void in_coroutine(void)
{
    SLEEP();
}

KEEP_FRAME void on_other_stacks(void)
{
    enum { SIZE = 1 << 16 };
    CHECK(sigaltstack(&(stack_t){.ss_sp = guarded(SIZE), .ss_size = SIZE}, nullptr) == 0);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK},
                    nullptr) == 0);
    CHECK(raise(SIGUSR1) == 0);
#if !ON_MUSL
    ucontext_t here, there;
    CHECK(getcontext(&there) == 0);
    there.uc_stack = (stack_t){.ss_sp = guarded(SIZE), .ss_size = SIZE};
    there.uc_link = &here;
    makecontext(&there, in_coroutine, 0);
    CHECK(swapcontext(&here, &there) == 0);
#endif
}

/* litter leaves the records of finished calls where the next function has its variables. */
KEEP_FRAME void outer(size_t size)
{
    void (*volatile pointer)(void) = by_pointer;
    plain();
    litter(100);
    large_frame();
    litter(100);
    sized_frame(size);
    litter(100);
    pointer();
    deep(1000);
    on_other_stacks();
    NO_TAIL_CALL();
}

int main(int argc, char **argv)
{
    for (int round = 0; round < 3; round++)
        outer((size_t)argc * 700);
    return 0;
}
