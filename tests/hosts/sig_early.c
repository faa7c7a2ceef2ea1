/* Sets handlers before any library constructor has run, as sanitizers and crash reporters do.
 * A profiler must find them in place, keep them working, and still measure. */
#include "signals.h"

static void before_constructors(void)
{
    handle_all(count_signal, 0);
}

EARLIEST static void (*hook)(void) = before_constructors;

int main(void)
{
    burn_cpu(0.2);
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, action_of(sig).sa_handler == count_signal && raise(sig) == 0);
    check_each_caught(1);
    return ok();
}
