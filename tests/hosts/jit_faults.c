/* Like a JVM, handles its own SIGSEGVs and runs generated code that has no unwind tables
 * and a wild frame pointer. A profiler must not fault, steal the handler or change errno. */
#include "host.h"

static char *poll_page, *forbidden;
static volatile sig_atomic_t polls;

static void on_fault(int sig, siginfo_t *info, void *context)
{
    CHECK(info->si_addr == poll_page);
    mprotect(poll_page, 1, PROT_READ);
    polls++;
}

static char *new_page(int prot)
{
    char *p = mmap(nullptr, 4096, prot, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(p != MAP_FAILED);
    return p;
}

int main(void)
{
#ifdef __aarch64__
    /* mov x2, x29; mov x29, x1; 1: subs x0, x0, 1; b.ne 1b; mov x29, x2; ret */
    static const unsigned loop[] = {0xaa1d03e2, 0xaa0103fd, 0xf1000400,
                                    0x54ffffe1, 0xaa0203fd, 0xd65f03c0};
#else
    /* push rbp; mov rbp, rsi; 1: dec rdi; jnz 1b; pop rbp; ret */
    static const unsigned char loop[] = {0x55, 0x48, 0x89, 0xf5, 0x48, 0xff,
                                         0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#endif
    char *code = memcpy(new_page(PROT_READ | PROT_WRITE), loop, sizeof loop);
    CHECK(mprotect(code, 4096, PROT_READ | PROT_EXEC) == 0);
    __builtin___clear_cache(code, code + sizeof loop);
    poll_page = new_page(PROT_NONE);
    forbidden = new_page(PROT_NONE);
    CHECK(sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO},
                    nullptr) == 0);

    for (int i = 0; i < 20; i++) {
        errno = EDOM;
        ((void (*)(long, void *))code)(10000000, forbidden);
        CHECK(errno == EDOM);
        CHECK(mprotect(poll_page, 1, PROT_NONE) == 0);
        CHECK(*(volatile char *)poll_page == 0);
    }
    CHECK(polls == 20);
    burn_cpu(0.3);
    return ok();
}
