/* One thread waits for every signal while the others block them and compute, as servers do.
 * A profiler must not let a busy thread take a signal that was sent to the process. */
#include "signals.h"
#include <semaphore.h>

static sem_t taken;

static void *waiter(void *arg)
{
    sigset_t all = all_signals();
    EACH_SIGNAL (sig) {
        siginfo_t info;
        CHECK_FOR(sig, sigtimedwait(&all, &info, &(struct timespec){20, 0}) == sig);
        CHECK_FOR(sig, info.si_code == SI_USER && info.si_pid == getpid());
        sem_post(&taken);
    }
    return nullptr;
}

int main(void)
{
    set_mask(all_signals());
    sem_init(&taken, 0, 0);
    pthread_t busy = start_thread(burner, nullptr), waiting = start_thread(waiter, nullptr);
    EACH_SIGNAL (sig) {
        spin(0.001);
        CHECK_FOR(sig, kill(getpid(), sig) == 0 && sem_wait(&taken) == 0);
    }
    join_thread(waiting);
    join_thread(busy);
    return ok();
}
