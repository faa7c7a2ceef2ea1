/* Breaks a blocked read with one signal, as a timeout by alarm does, thousands of times.
 * A profiler's own signal, delivered first, must not make the kernel restart the read. */
#include "signals.h"
#include <semaphore.h>

enum { ROUNDS = 3000 };
static sem_t returned;
static volatile int reading;

static int main_thread_sleeps(int stat)
{
    char text[512] = "";
    CHECK(pread(stat, text, sizeof text - 1, 0) > 0);
    return strrchr(text, ')')[2] == 'S';
}

static void *interrupt(void *reader)
{
    int stat = open("/proc/self/stat", O_RDONLY);
    for (int round = 1; round <= ROUNDS; round++) {
        while (reading < round || !main_thread_sleeps(stat))
            usleep(20);
        CHECK(pthread_kill(*(pthread_t *)reader, SIGALRM) == 0);
        CHECK(sem_timedwait(&returned, &(struct timespec){time(nullptr) + 10, 0}) == 0);
    }
    return nullptr;
}

int main(void)
{
    int ends[2];
    char byte;
    pthread_t self = pthread_self();
    CHECK(pipe(ends) == 0 && sem_init(&returned, 0, 0) == 0);
    handle(SIGALRM, count_signal, 0);
    burn_cpu(0.2);
    pthread_t t = start_thread(interrupt, &self);
    for (int round = 1; round <= ROUNDS; round++) {
        reading = round;
        CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR);
        sem_post(&returned);
    }
    join_thread(t);
    return ok();
}
