/* Usage: stall SECONDS [floor|signal]
 * Reads the clock in a loop under 66 frames, and prints the median of the gaps, in nanoseconds,
 * that recur at the sampling rate. With "floor" it has a bare timer interrupt of its own at that
 * rate; with "signal", that also enters an empty handler. */
#include "tests/bench/clock.h"

enum { FRAMES_ABOVE = 61, LEAST_GAP = 1500, MOST_GAPS = 1 << 18 };

static uint64_t gaps[MOST_GAPS];
static size_t gap_count;

static KEEP_FRAME void watch_clock(uint64_t duration)
{
    for (uint64_t last = now(), end = last + duration; last < end && gap_count < MOST_GAPS;) {
        uint64_t time = now();
        if (time - last > LEAST_GAP)
            gaps[gap_count++] = time - last;
        last = time;
    }
}

static KEEP_FRAME int descend(int depth, uint64_t duration)
{
    volatile int kept = depth;
    if (depth == 0)
        watch_clock(duration);
    else
        descend(depth - 1, duration);
    return kept;
}

static int longest_first(const void *one, const void *other)
{
    uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a < b) - (a > b);
}

static void do_nothing(int)
{
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    double seconds = strtod(argv[1], nullptr);
    if (argc > 2) {
        signal(SIGTRAP, do_nothing);
        open_bare_clock(strcmp(argv[2], "signal") == 0);
    }
    memset(gaps, 1, sizeof gaps);
    descend(FRAMES_ABOVE, 50000000);
    gap_count = 0;
    descend(FRAMES_ABOVE, (uint64_t)(seconds * 1e9));
    /* The kernel's own ticks are fewer and shorter, so the samples are the longest gaps. */
    size_t samples = (size_t)(seconds * RATE);
    qsort(gaps, gap_count, sizeof *gaps, longest_first);
    printf("%llu\n", (unsigned long long)gaps[(samples < gap_count ? samples : gap_count) / 2]);
    return 0;
}
