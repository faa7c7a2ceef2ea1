/* Runs code with no unwind table on a coroutine, while its frame pointer register points at the
 * next stack, which another thread keeps taking away. A profiler that follows it must not fault. */
#include <stdatomic.h>
#include <ucontext.h>

#include "no_table.h"

enum { SIZE = 64 << 10, ROUNDS = 1000000, FRAMES = 200 };

static uintptr_t *neighbour;
static atomic_bool is_over;

static void *take_away(void *unused)
{
    while (!is_over)
        CHECK(mprotect(neighbour, SIZE, PROT_READ) == 0 &&
              mprotect(neighbour, SIZE, PROT_NONE) == 0);
    return unused;
}

static void coroutine(void)
{
    for (double end = cpu_now() + 0.3; cpu_now() < end;)
        run_with_frame_pointer(ROUNDS, neighbour);
}

int main(void)
{
    ucontext_t here, there;
    char *stack = guarded(2 * SIZE);
    neighbour = (void *)(stack + SIZE);
    for (uintptr_t *frame = neighbour; frame < neighbour + 2 * FRAMES; frame += 2) {
        frame[0] = (uintptr_t)(frame + 2);
        frame[1] = (uintptr_t)run_with_frame_pointer + 4;
    }
    pthread_t other = start_thread(take_away, nullptr);
    CHECK(getcontext(&there) == 0);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    there.uc_link = &here;
    makecontext(&there, coroutine, 0);
    CHECK(swapcontext(&here, &there) == 0);
    is_over = true;
    join_thread(other);
    burn_cpu(0.2);
    return ok();
}
