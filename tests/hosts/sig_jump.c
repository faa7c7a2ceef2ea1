/* Leaves its handlers by siglongjmp, as shells and interpreters do.
 * A profiler must follow the restored mask, and not think itself still inside a handler. */
#include "signals.h"
#include <setjmp.h>

static sigjmp_buf top;

static void escape(int sig)
{
    siglongjmp(top, sig);
}

static void jump_by(int sig, int save_mask)
{
    if (sigsetjmp(top, save_mask) == 0) {
        raise(sig);
        CHECK_FOR(sig, !"the handler ran");
    }
    CHECK_FOR(sig, same_signals(current_mask(), only(save_mask ? 0 : sig)));
    set_mask(only(0));
}

static void jump_between(sigset_t saved, sigset_t later)
{
    set_mask(saved);
    if (sigsetjmp(top, 1) == 0) {
        set_mask(later);
        siglongjmp(top, 1);
    }
    CHECK(same_signals(current_mask(), saved));
}

int main(void)
{
    handle_all(escape, 0);
    warm_up();
    EACH_SIGNAL (sig) {
        jump_by(sig, 1);
        jump_by(sig, 0);
    }
    jump_between(all_signals(), only(0));
    burn_cpu(0.1);
    jump_between(only(0), all_signals());
    burn_cpu(0.1);
    return ok();
}
