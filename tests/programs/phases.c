/* Burns CPU time in one function for each line of its input, and then answers with the CPU time
 * that took, in microseconds. A line is "first", "second" or "third", and a number of seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

#define PHASE(name, step)                                                                          \
    [[gnu::noinline]] static void name(double end)                                                 \
    {                                                                                              \
        while (cpu_seconds() < end)                                                                \
            for (volatile int i = 0; i < 50000; i += (step))                                       \
                continue;                                                                          \
    }

PHASE(first, 1)
PHASE(second, 2)
PHASE(third, 3)

int main(void)
{
    char line[64];
    while (fgets(line, sizeof line, stdin)) {
        double start = cpu_seconds();
        double end = start + strtod(line + strcspn(line, " "), nullptr);
        if (line[0] == 'f')
            first(end);
        else if (line[0] == 's')
            second(end);
        else
            third(end);
        printf("%.0f\n", (cpu_seconds() - start) * 1e6);
        fflush(stdout);
    }
    return 0;
}
