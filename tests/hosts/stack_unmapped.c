/* Sleeps for moments on stacks that it unmaps as soon as it wakes: those of coroutines and of
 * threads. A profiler that walks a sleeping thread's stack must not fault on one. */
#include <ucontext.h>

#include "host.h"

enum { SIZE = 256 << 10, ROUNDS = 150 };

KEEP_FRAME static void descend(int depth)
{
    char some[200];
    if (depth)
        descend(depth - 1);
    else
        usleep(20);
    __asm__ volatile("" : : "r"(some) : "memory");
}

static void sleep_deep(void)
{
    descend(500);
}

static void *sleep_in_thread(void *unused)
{
    sleep_deep();
    return unused;
}

static void use_coroutine(char *stack)
{
    ucontext_t here, there;
    CHECK(getcontext(&there) == 0);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    there.uc_link = &here;
    makecontext(&there, sleep_deep, 0);
    CHECK(swapcontext(&here, &there) == 0);
}

static void use_thread(char *stack)
{
    pthread_t thread;
    pthread_attr_t attributes;
    CHECK(pthread_attr_init(&attributes) == 0 &&
          pthread_attr_setstack(&attributes, stack, SIZE) == 0);
    CHECK(pthread_create(&thread, &attributes, sleep_in_thread, nullptr) == 0);
    join_thread(thread);
}

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        char *stack = guarded(SIZE);
        (round % 4 ? use_coroutine : use_thread)(stack);
        CHECK(munmap(stack, SIZE) == 0);
    }
    burn_cpu(0.2);
    return ok();
}
