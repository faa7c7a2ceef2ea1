/* Marks regions on a small stack, in threads that are cancelled, and in children that are forked
 * while other threads add names and pause. No call may fault, hang or change errno. */
#include "host.h"
#include "include/pmushim.h"

enum { MARKERS = 2, FORKS = 10, NAMES = 300 };

static void mark(long number)
{
    char name[] = {(char)('a' + number % 26), (char)('a' + number % NAMES / 26), '\0'};
    errno = EDOM;
    PMUSHIM_SCOPE(name);
    pmushim_begin("inner");
    pmushim_end("inner");
    CHECK(errno == EDOM);
}

static void *mark_until_cancelled(void *pauses)
{
    for (long i = 0;; i++) {
        mark(i);
        if (pauses && i % 100 == 0) {
            pmushim_pause();
            pmushim_resume();
        }
        pthread_testcancel();
    }
    return nullptr;
}

static void mark_in_child(int number)
{
    pmushim_resume();
    for (long i = 0; i < NAMES; i++)
        mark(number + i);
}

int main(void)
{
    pthread_t threads[MARKERS];
    pthread_attr_t small;
    warm_up();
    PMUSHIM_SCOPE("main");
    pthread_attr_init(&small);
    CHECK(pthread_attr_setstacksize(&small, (size_t)sysconf(_SC_THREAD_STACK_MIN)) == 0);
    for (int i = 0; i < MARKERS; i++)
        CHECK(pthread_create(&threads[i], &small, mark_until_cancelled, i ? threads : nullptr) ==
              0);
    for (int i = 0; i < FORKS; i++)
        CHECK(in_child(mark_in_child, i) == 0);
    for (int i = 0; i < MARKERS; i++) {
        CHECK(pthread_cancel(threads[i]) == 0);
        CHECK(join_thread(threads[i]) == PTHREAD_CANCELED);
    }
    burn_cpu(0.2);
    return ok();
}
