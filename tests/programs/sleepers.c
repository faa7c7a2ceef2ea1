/* sleepers short COUNT     starts threads one after another, each to sleep for half a millisecond
 * sleepers idle COUNT      has that many threads wait; then prints the most that any was woken
 * sleepers UID SECONDS     becomes that user, and so not dumpable, and sleeps on two threads */
#include "tests/hosts/host.h"

static pthread_barrier_t gate;
static useconds_t length = 500;

KEEP_FRAME void nap(void)
{
    CHECK(usleep(length) == 0);
}

static void *napper(void *unused)
{
    nap();
    return unused;
}

static long switches(void)
{
    struct rusage used;
    CHECK(getrusage(RUSAGE_THREAD, &used) == 0);
    return used.ru_nvcsw;
}

static void *stay_idle(void *count)
{
    long before = switches();
    pthread_barrier_wait(&gate);
    *(long *)count = switches() - before;
    return nullptr;
}

static void idle(int count)
{
    static pthread_t threads[1000];
    static long woken[COUNT(threads)];
    long most = 0;
    CHECK(count <= COUNT(threads) &&
          pthread_barrier_init(&gate, nullptr, (unsigned)count + 1) == 0);
    for (int i = 0; i < count; i++)
        threads[i] = start_thread(stay_idle, &woken[i]);
    sleep(1);
    pthread_barrier_wait(&gate);
    for (int i = 0; i < count; i++) {
        join_thread(threads[i]);
        most = woken[i] > most ? woken[i] : most;
    }
    printf("%ld\n", most);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    int number = (int)strtol(argv[2], nullptr, 10);
    if (strcmp(argv[1], "idle") == 0) {
        idle(number);
    } else if (strcmp(argv[1], "short") == 0) {
        for (int i = 0; i < number; i++)
            join_thread(start_thread(napper, nullptr));
    } else {
        length = (useconds_t)(strtod(argv[2], nullptr) * 1e6);
        CHECK(setuid((uid_t)strtol(argv[1], nullptr, 10)) == 0);
        pthread_t late = start_thread(napper, nullptr);
        nap();
        join_thread(late);
    }
    return 0;
}
