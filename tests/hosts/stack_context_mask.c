/* Switches to a coroutine whose context blocks every signal, and frees its stack afterwards.
 * A profiler must sample it, show each side its own mask, and not read the freed stack. */
#include "signals.h"
#include <ucontext.h>

enum { STACK = 64 << 10 };
static ucontext_t caller, coroutine;

static void body(void)
{
    burn_cpu(0.2);
    CHECK(same_signals(current_mask(), all_signals()) && same_signals(pending_signals(), only(0)));
}

int main(void)
{
    warm_up();
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = guarded(STACK), .ss_size = STACK};
    coroutine.uc_sigmask = all_signals();
    coroutine.uc_link = &caller;
    makecontext(&coroutine, body, 0);
    CHECK(swapcontext(&caller, &coroutine) == 0);
    CHECK(same_signals(current_mask(), only(0)) && munmap(coroutine.uc_stack.ss_sp, STACK) == 0);
    warm_up();
    return ok();
}
