/* Usage: wide_vectors
 * Keeps SVE registers full while signals of its own interrupt it. At the longest vector length a
 * signal frame points into itself, which whoever moves the frame must mend. */
#include "tests/hosts/host.h"
#include <sys/prctl.h>

enum { LONGEST = 256 };

static volatile sig_atomic_t caught;

static void on_alarm(int sig)
{
    burn_cpu(0.004);
    caught = 1;
}

int main(void)
{
    char filled[LONGEST], kept[LONGEST] = {};
    CHECK((prctl(PR_SVE_SET_VL, LONGEST) & PR_SVE_VL_LEN_MASK) == LONGEST);
    memset(filled, 0x5a, sizeof filled);
    /* SIGURG takes the way of a signal that the profiler uses too. */
    for (int i = 0; i < 2; i++) {
        int sig = i ? SIGURG : SIGALRM;
        timer_t timer;
        struct itimerspec soon = {.it_value = {0, 2000000}};
        CHECK(signal(sig, on_alarm) != SIG_ERR);
        CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = sig}, &timer) == 0);
        for (int round = 0; round < 25; round++) {
            caught = 0;
            CHECK(timer_settime(timer, 0, &soon, nullptr) == 0);
#ifdef __aarch64__
            __asm__ volatile(".arch_extension sve\n ldr z31, [%0]\n"
                             "1: ldr w9, [%2]\n cbz w9, 1b\n str z31, [%1]"
                             :
                             : "r"(filled), "r"(kept), "r"(&caught)
                             : "x9", "v31", "memory");
#endif
            CHECK(memcmp(filled, kept, sizeof kept) == 0);
        }
    }
    return ok();
}
