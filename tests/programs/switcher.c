/* Usage: switcher rally|in_step
 * Does short pieces of work, with a context switch after each, and prints the microseconds that the
 * pieces take when done in one go. With "rally", two threads on one core take turns. With "in_step",
 * one thread wakes at a fixed point between the kernel's ticks. */
#include <sys/prctl.h>

#include "tests/hosts/host.h"

enum { TURNS = 80000, STEPS = 4000, STEP_NS = 500000, PIECE = 8000 };

static int there[2], back[2];

static KEEP_FRAME void piece(long rounds)
{
    multiply(rounds);
}

static void *answer(void *arg)
{
    for (char byte; read(there[0], &byte, 1) == 1;) {
        piece(PIECE);
        CHECK(write(back[1], &byte, 1) == 1);
    }
    return arg;
}

static long rally(void)
{
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CHECK(sched_setaffinity(0, sizeof here, &here) == 0 && pipe(there) == 0 && pipe(back) == 0);
    pthread_t other = start_thread(answer, NULL);
    char byte = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        piece(PIECE);
        CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    }
    close(there[1]);
    join_thread(other);
    return 2L * TURNS * PIECE;
}

/* Ticks come at whole multiples of their period. */
static long in_step(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (int step = 0; step < STEPS; step++) {
        struct timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        time.tv_nsec += STEP_NS - time.tv_nsec % STEP_NS + STEP_NS / 4;
        time.tv_sec += time.tv_nsec / 1000000000;
        time.tv_nsec %= 1000000000;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL);
        piece(6L * PIECE);
    }
    return 6L * STEPS * PIECE;
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    spin(0.1);
    long rounds = strcmp(argv[1], "rally") == 0 ? rally() : in_step();
    double start = cpu_now();
    multiply(rounds / 4);
    printf("%.0f\n", (cpu_now() - start) * 4e6);
    return 0;
}
