/* Has fork handlers that change masks and start threads, registered before any constructor ran.
 * A profiler's own fork handlers must not hold a lock against them. */
#include "signals.h"

static void prepare(void)
{
    join_thread(start_thread(idler, nullptr));
    handle_all(count_signal, SA_RESTART);
    set_mask(all_signals());
}

static void resume(void)
{
    set_mask(only(0));
    join_thread(start_thread(idler, nullptr));
}

static void early(void)
{
    CHECK(pthread_atfork(prepare, resume, resume) == 0);
}

EARLIEST static void (*hook)(void) = early;

static void child(int arg)
{
    CHECK(same_signals(current_mask(), only(0)));
    burn_cpu(0.1);
}

int main(void)
{
    warm_up();
    CHECK(in_child(child, 0) == 0 && same_signals(current_mask(), only(0)));
    burn_cpu(0.1);
    return ok();
}
