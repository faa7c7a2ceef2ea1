/* Overflows its stack again and again, and recovers on an alternate stack, as interpreters do.
 * A profiler must sample a nearly full stack, and leave the recovery working. */
#include "signals.h"
#include <setjmp.h>

static sigjmp_buf top;
static volatile int endless = 1;

static void recover(int sig)
{
    stack_t now;
    CHECK(sigaltstack(nullptr, &now) == 0 && now.ss_flags == SS_ONSTACK);
    siglongjmp(top, 1);
}

static KEEP_FRAME int descend(void)
{
    volatile char frame[200];
    frame[0] = 1;
    multiply(2000);
    return endless ? descend() + frame[0] : 0;
}

static void overflow(void)
{
    if (sigsetjmp(top, 1) == 0)
        CHECK(descend() < 0);
}

static void *worker(void *arg)
{
    CHECK(sigaltstack(&(stack_t){.ss_sp = guarded(64 << 10), .ss_size = 64 << 10}, nullptr) == 0);
    for (int i = 0; i < 20; i++)
        overflow();
    burn_cpu(0.1);
    return nullptr;
}

int main(void)
{
    pthread_t t;
    pthread_attr_t attr;
    set_limit(RLIMIT_STACK, 256 << 10);
    handle(SIGSEGV, recover, SA_ONSTACK);
    worker(nullptr);
    CHECK(pthread_attr_init(&attr) == 0 && pthread_attr_setstacksize(&attr, 256 << 10) == 0);
    CHECK(pthread_create(&t, &attr, worker, nullptr) == 0);
    join_thread(t);
    return ok();
}
