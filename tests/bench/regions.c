/* Usage: regions [THREADS]
 * Prints the CPU nanoseconds that a pair of pmushim_begin and pmushim_end adds, around work of
 * several lengths. Each is the least of several rounds, less that of the same work unmarked. */
#include "include/pmushim.h"
#include "tests/hosts/host.h"

enum { ROUNDS = 15, MOST_THREADS = 256 };

static const struct {
    const char *name;
    long steps, gap, calls; /* multiplications inside each region, and after it */
} shapes[] = {
    {"empty", 0, 0, 100000},
    {"back-to-back", 1000, 0, 10000},
    {"apart", 1000, 1000, 5000},
};

static double round_ns(int shape, int marked)
{
    double start = cpu_now();
    for (long i = 0; i < shapes[shape].calls; i++) {
        if (marked)
            pmushim_begin("a region");
        multiply(shapes[shape].steps);
        if (marked)
            pmushim_end("a region");
        multiply(shapes[shape].gap);
    }
    return (cpu_now() - start) * 1e9 / (double)shapes[shape].calls;
}

static void *measure(void *is_first)
{
    for (int shape = 0; shape < COUNT(shapes); shape++) {
        double least[2] = {1e18, 1e18};
        for (int round = 0; round < 2 * ROUNDS; round++) {
            double ns = round_ns(shape, round % 2);
            least[round % 2] = ns < least[round % 2] ? ns : least[round % 2];
        }
        if (is_first)
            printf("%s %.1f\n", shapes[shape].name, least[1] - least[0]);
    }
    return nullptr;
}

int main(int argc, char **argv)
{
    pthread_t others[MOST_THREADS];
    long count = argc > 1 ? strtol(argv[1], nullptr, 10) - 1 : 0;

    CHECK(count >= 0 && count < MOST_THREADS);
    for (long i = 0; i < count; i++)
        others[i] = start_thread(measure, nullptr);
    measure(others);
    for (long i = 0; i < count; i++)
        join_thread(others[i]);
    return 0;
}
