/* Usage: threads short COUNT [FLOOR]  prints the nanoseconds to start and join a thread; FLOOR
 *                                     is "clock" or "timers"
 *        threads live COUNT SECS      prints its resident bytes, once its threads have computed
 *        threads idle COUNT SECS      prints the share of a core that it uses while they wait
 *        threads wander 1 SECS        prints its resident bytes, after computing on ever new stacks
 */
#include "tests/bench/clock.h"

enum { WANDER_DEPTH = 24 };

static pthread_barrier_t gate;
static double seconds;

static void *compute_and_wait(void *arg)
{
    burn_cpu(seconds);
    pthread_barrier_wait(&gate);
    pause();
    return arg;
}

/* What any safe sampler needs of a thread: a stack for its signal, a CPU timer, and final counts.
 */
static void *time_self(void *arg)
{
    static char stack[64 << 10];
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGURG};
    struct itimerspec times = {.it_value.tv_nsec = 1000000000 / RATE};
    timer_t timer;
    CHECK(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, nullptr) == 0 &&
          timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0 &&
          timer_settime(timer, 0, &times, nullptr) == 0);
    CHECK(timer_delete(timer) == 0 && nanoseconds_on(CLOCK_THREAD_CPUTIME_ID) &&
          getrusage(RUSAGE_THREAD, &(struct rusage){}) == 0 &&
          sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, nullptr) == 0);
    return arg;
}

static KEEP_FRAME uint64_t wander(uint64_t turns, int depth)
{
    if (depth == 0)
        multiply(20000);
    else if (turns & 1)
        turns = wander(turns >> 1, depth - 1) + 1;
    else
        turns = wander(turns >> 1, depth - 1) * 3;
    __asm__ volatile("" : "+r"(turns));
    return turns;
}

static long resident(void)
{
    char text[4096] = "";
    CHECK(read(open("/proc/self/smaps_rollup", O_RDONLY), text, sizeof text - 1) > 0 &&
          strstr(text, "Rss:"));
    return 1024 * strtol(strstr(text, "Rss:") + strlen("Rss:"), nullptr, 10);
}

static double share_of_core(double length)
{
    uint64_t start = now(), used = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
    usleep((useconds_t)(length * 1e6));
    return (double)(nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID) - used) / (double)(now() - start);
}

int main(int argc, char **argv)
{
    CHECK(argc > 2);
    int count = (int)strtol(argv[2], nullptr, 10);
    if (strcmp(argv[1], "short") == 0) {
        bool has_timers = argc > 3 && strcmp(argv[3], "timers") == 0;
        if (argc > 3 && !has_timers)
            open_bare_clock(false);
        uint64_t start = now();
        for (int i = 0; i < count; i++)
            join_thread(start_thread(has_timers ? time_self : idler, nullptr));
        printf("%.0f\n", (double)(now() - start) / count);
        return 0;
    }
    CHECK(argc > 3);
    if (strcmp(argv[1], "wander") == 0) {
        for (double end = strtod(argv[3], nullptr); cpu_now() < end;)
            wander(now() * 0x9e3779b97f4a7c15 >> 32, WANDER_DEPTH);
        printf("%ld\n", resident());
        return 0;
    }
    int is_idle = strcmp(argv[1], "idle") == 0;
    seconds = is_idle ? 0 : strtod(argv[3], nullptr);
    pthread_barrier_init(&gate, nullptr, (unsigned)count + 1);
    for (int i = 0; i < count; i++)
        start_thread(compute_and_wait, nullptr);
    pthread_barrier_wait(&gate);
    if (is_idle)
        printf("%f\n", share_of_core(strtod(argv[3], nullptr)));
    else
        printf("%ld\n", resident());
    return 0;
}
