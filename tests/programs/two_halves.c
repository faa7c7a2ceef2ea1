/* Usage: two_halves FIRST SECOND
 * Burns FIRST seconds in do_first, then SECOND seconds in do_second, each through an inlined call,
 * then a little on a thread whose name and function try to be markup, a formula and an escape. */
#include "tests/hosts/host.h"

static KEEP_FRAME void do_first(double seconds)
{
    spin(seconds);
    multiply(2); /* Else the compiler merges functions that are alike. */
}

static KEEP_FRAME void do_second(double seconds)
{
    spin(seconds);
    multiply(1);
}

static KEEP_FRAME void *awkward(void *arg) __asm__("\"</script><img src=x onerror=alert(1)><!--\"");
static KEEP_FRAME void *awkward(void *arg)
{
    pthread_setname_np(pthread_self(), "=</script>\033[J\n\"");
    spin(0.05);
    return arg;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    do_first(strtod(argv[1], nullptr));
    do_second(strtod(argv[2], nullptr));
    join_thread(start_thread(awkward, nullptr));
    return 0;
}
