/* Changes the mask inside handlers: directly, which the return undoes, and in the saved context,
 * which it applies. A profiler's idea of the host's mask must follow both. */
#include "signals.h"

static void block_all(int sig)
{
    set_mask(all_signals());
}

static void block_on_return(int sig, siginfo_t *info, void *context)
{
    sigaddset(&((ucontext_t *)context)->uc_sigmask, sig);
}

int main(void)
{
    warm_up();
    EACH_SIGNAL (sig) {
        handle(sig, block_all, 0);
        CHECK_FOR(sig, raise(sig) == 0 && same_signals(current_mask(), only(0)));
        handle_info(sig, block_on_return, 0);
        CHECK_FOR(sig, raise(sig) == 0 && same_signals(current_mask(), only(sig)));
        set_mask(only(0));
    }
    burn_cpu(0.2);
    return ok();
}
