/* Computes in coroutines whose stacks, of 2 KiB, are smaller than a signal frame.
 * A profiler must put nothing on them. */
#include "host.h"
#include <ucontext.h>

enum { COROUTINES = 4, TURNS = 10, STACK = 2048 };
static ucontext_t scheduler, contexts[COROUTINES];

static void body(int index)
{
    for (;;) {
        burn_cpu(0.005);
        CHECK(swapcontext(&contexts[index], &scheduler) == 0);
    }
}

static void create(int index)
{
    CHECK(getcontext(&contexts[index]) == 0);
    contexts[index].uc_stack = (stack_t){.ss_sp = guarded(STACK), .ss_size = STACK};
    makecontext(&contexts[index], (void (*)(void))body, 1, index);
}

static void *schedule(void *arg)
{
    cpu_now(); /* bind clock_gettime while the stack is large */
    for (int i = 0; i < COROUTINES; i++)
        create(i);
    for (int i = 0; i < COROUTINES * TURNS; i++)
        CHECK(swapcontext(&scheduler, &contexts[i % COROUTINES]) == 0);
    return nullptr;
}

int main(void)
{
    schedule(nullptr);
    join_thread(start_thread(schedule, nullptr));
    return ok();
}
