/* Gives threads their masks by inheritance and by attribute, and lets one take each signal.
 * A profiler must show each thread its own mask, and steer signals by those masks. */
#include "signals.h"
#include <semaphore.h>

static sem_t ready, handled;
static thread_local volatile int is_taker;

static void handler(int sig)
{
    CHECK_FOR(sig, is_taker);
    sem_post(&handled);
}

static void *has_mask(void *mask)
{
    CHECK(same_signals(current_mask(), *(sigset_t *)mask));
    return nullptr;
}

static void *taker(void *arg)
{
    is_taker = 1;
    set_mask(only(0));
    sem_post(&ready);
    for (;;)
        pause();
    return nullptr;
}

int main(void)
{
    warm_up();
    EACH_SIGNAL (sig) {
        sigset_t inherited = only(sig);
        set_mask(inherited);
        join_thread(start_thread(has_mask, &inherited));
#if GLIBC_SINCE(32)
        pthread_t t;
        pthread_attr_t attr;
        sigset_t given = all_but(sig);
        CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setsigmask_np(&attr, &given) == 0);
        CHECK(pthread_create(&t, &attr, has_mask, &given) == 0);
        join_thread(t);
        pthread_attr_destroy(&attr);
#endif
    }
    set_mask(all_signals());
    handle_all(handler, 0);
    sem_init(&ready, 0, 0);
    sem_init(&handled, 0, 0);
    start_thread(taker, nullptr);
    CHECK(sem_wait(&ready) == 0);
    EACH_SIGNAL (sig)
        CHECK_FOR(sig, kill(getpid(), sig) == 0 && sem_wait(&handled) == 0);
    burn_cpu(0.2);
    return ok();
}
