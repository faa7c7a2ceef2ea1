/* main calls do_foo and do_bar, which spend equal CPU time in do_work, nearly all in inner. */
#include <stdlib.h>
#include <time.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void inner(void)
{
    for (int i = 0; i < 1000000; i++)
        sink += sink ^ 3; /* hot line */
}

__attribute__((noinline)) static void do_work(double seconds)
{
    for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
        inner();
}

__attribute__((noinline)) static void do_foo(double seconds)
{
    do_work(seconds);
    sink += 1;
}

__attribute__((noinline)) static void do_bar(double seconds)
{
    do_work(seconds);
    sink += 2;
}

int main(int argc, char **argv)
{
    double seconds = argc > 1 ? strtod(argv[1], NULL) : 0.1;

    do_foo(seconds);
    do_bar(seconds);
    return 0;
}
