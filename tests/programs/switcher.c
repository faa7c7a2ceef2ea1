/* Usage: switcher rally|in_step...
 * Does short pieces of work, with a context switch after each, and prints the microseconds that
 * those of the last part took, and then that part's CPU time. In a rally, two threads on one core
 * take turns. With "in_step", one thread wakes at a fixed point between the kernel's ticks. */
#include <sys/prctl.h>

#include "tests/hosts/host.h"

enum { TURNS = 120000, STEPS = 4000, STEP_NS = 500000, PIECE = 8000, PREEMPTED_NS = 200000 };

static int there[2], back[2];

static long worked; /* the threads take turns at it too */

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

/* The CPU clock would need a system call. */
static KEEP_FRAME void piece(long rounds)
{
    static long usual;
    long start = now();
    multiply(rounds);
    long took = now() - start;
    usual = took < PREEMPTED_NS ? took : usual;
    worked += usual;
}

static void *answer(void *arg)
{
    for (char byte; read(there[0], &byte, 1) == 1;) {
        piece(PIECE);
        CHECK(write(back[1], &byte, 1) == 1);
    }
    return arg;
}

static void rally(void)
{
    cpu_set_t here;
    CPU_ZERO(&here);
    CPU_SET(sched_getcpu(), &here);
    CHECK(sched_setaffinity(0, sizeof here, &here) == 0 && pipe(there) == 0 && pipe(back) == 0);
    pthread_t other = start_thread(answer, nullptr);
    char byte = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        piece(PIECE);
        CHECK(write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1);
    }
    close(there[1]);
    join_thread(other);
}

/* Ticks come at whole multiples of their period. */
static KEEP_FRAME void in_step(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    for (int step = 0; step < STEPS; step++) {
        long next = (now() / STEP_NS + 1) * STEP_NS + STEP_NS / 4;
        struct timespec time = {next / 1000000000, next % 1000000000};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr);
        piece(6L * PIECE);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    spin(0.1);
    double start = 0;
    for (char **part = argv + 1; *part; part++) {
        worked = 0;
        start = cpu_now();
        (strcmp(*part, "rally") == 0 ? rally : in_step)();
    }
    printf("%ld %.0f\n", worked / 1000, (cpu_now() - start) * 1e6);
    return 0;
}
