/* Usage: frames KIND [coroutine]
 * Spends its time in one kind of frame, called by way of outer and middle. */
#include "tests/hosts/host.h"
#include <ucontext.h>

#define FRAME __attribute__((noinline, used))
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

typedef void work(long rounds);

work leaf, prologues, bare_leaf, bare_frame, bare_caller, scalable, signed_a, signed_b;
[[gnu::visibility("hidden")]] extern const char generated_start[], generated_end[];

#ifdef __aarch64__
#define SPIN "1: subs x0, x0, 1\n b.ne 1b\n"
#define BARE(name, code)                                                                           \
    ".type " #name ", %function\n" #name ":\n" code "ret\n .size " #name ", . - " #name "\n"
#define DESCRIBED(name, code) BARE(name, ".cfi_startproc\n" code) ".cfi_endproc\n"
#define PUSH                                                                                       \
    "stp x29, x30, [sp, -368]!\n .cfi_def_cfa_offset 368\n"                                        \
    ".cfi_offset x29, -368\n .cfi_offset x30, -360\n"
#define POP                                                                                        \
    "ldp x29, x30, [sp], 368\n .cfi_restore x29\n .cfi_restore x30\n .cfi_def_cfa_offset 0\n"
/* With no frame record, only the table leads on. In it, -360 is written as the mark's opcode. */
#define SIGNED(sign, check)                                                                        \
    sign "\n .cfi_window_save\n" PUSH "bl leaf\n" POP check "\n .cfi_window_save\n"

/* clang-format off */
__asm__(".pushsection .text\n .arch_extension sve\n"
    DESCRIBED(leaf, SPIN)
    DESCRIBED(prologues, "1:\n" PUSH "mov x29, sp\n" POP "subs x0, x0, 3\n b.gt 1b\n")
    DESCRIBED(signed_a, SIGNED("hint 25", "hint 29"))
    DESCRIBED(signed_b, ".cfi_b_key_frame\n" SIGNED("hint 27", "hint 31"))
    /* The frame's size is 368 + 8 * VG, where VG is DWARF's register 46. */
    DESCRIBED(scalable, PUSH "mov x29, sp\n addvl sp, sp, -1\n"
              ".cfi_escape 0x0f, 9, 0x8f, 0xf0, 2, 0x92, 46, 0, 0x38, 0x1e, 0x22\n"
              "lsr x0, x0, 1\n mov x1, x0\n bl leaf\n mov x0, x1\n" SPIN
              "addvl sp, sp, 1\n .cfi_def_cfa sp, 368\n" POP)
    BARE(bare_leaf, "sub sp, sp, 48\n" SPIN "add sp, sp, 48\n")
    BARE(bare_caller, "stp x29, x30, [sp, -64]!\n mov x29, sp\n"
         "lsr x0, x0, 1\n mov x1, x0\n bl leaf\n mov x0, x1\n" SPIN "ldp x29, x30, [sp], 64\n")
    "generated_start:\n"
    BARE(bare_frame, "stp x29, x30, [sp, -64]!\n mov x29, sp\n" SPIN "ldp x29, x30, [sp], 64\n")
    "generated_end:\n .popsection");
/* clang-format on */
#endif

static work *chosen;

FRAME static void middle(long rounds)
{
    chosen(rounds);
    NO_TAIL_CALL();
}

FRAME static void outer(void)
{
    for (double end = cpu_now() + 0.2; cpu_now() < end;)
        middle(1000000);
}

FRAME static void through_plt(long rounds)
{
    for (long i = 0; i < rounds; i += 5)
        CHECK(sched_getcpu() >= 0);
}

FRAME static void in_vdso(long rounds)
{
    struct timespec now;
    for (long i = 0; i < rounds; i += 50)
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

FRAME static void generated(long rounds)
{
    static char *code;
    size_t size = (uintptr_t)generated_end - (uintptr_t)generated_start;
    if (!code) {
        code = memcpy(guarded(size), generated_start, size);
        CHECK(mprotect(code, size, PROT_READ | PROT_EXEC) == 0);
        __builtin___clear_cache(code, code + size);
    }
    ((work *)code)(rounds);
    NO_TAIL_CALL();
}

FRAME static void handler(int signal)
{
    leaf(1000000);
    NO_TAIL_CALL();
}

FRAME static void signalled(long rounds)
{
    CHECK(signal(SIGUSR1, handler) != SIG_ERR && raise(SIGUSR1) == 0);
}

static void on_coroutine(void)
{
    static ucontext_t caller, coroutine;
    CHECK(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = guarded(1 << 18), .ss_size = 1 << 18};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, outer, 0);
    CHECK(swapcontext(&caller, &coroutine) == 0);
}

#define KIND(name) #name, name

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        work *function;
    } kinds[] = {{KIND(leaf)},        {KIND(prologues)}, {KIND(bare_leaf)}, {KIND(bare_frame)},
                 {KIND(bare_caller)}, {KIND(scalable)},  {KIND(signed_a)},  {KIND(signed_b)},
                 {KIND(through_plt)}, {KIND(in_vdso)},   {KIND(generated)}, {KIND(signalled)}};
    for (int i = 0; argc > 1 && i < COUNT(kinds); i++)
        if (strcmp(argv[1], kinds[i].name) == 0)
            chosen = kinds[i].function;
    CHECK(chosen);
    if (argc > 2)
        on_coroutine();
    else
        outer();
    return 0;
}
