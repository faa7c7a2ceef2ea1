/* The unwinder finds the frames that glibc's backtrace finds, on random chains of every kind of
 * frame; and whatever the registers hold, it reads nothing that it may not. */
#include <alloca.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <cmocka.h>

#include "include/format.h"
#include "runtime/host.h"
#include "runtime/sigsafe/arch/arch.h"
#include "runtime/sigsafe/unwind/unwind.h"
#include "runtime/unwinder.h"

#define FRAME static __attribute__((noinline))
#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

enum { SEED = 20270102, CHAINS = 2000, LONGEST = 40, ROOM = 512, WILD_CONTEXTS = 20000 };

static unsigned short seed[3] = {SEED % 65536, SEED / 65536, 1};
static int calls_left;
static size_t depth_limit = ROOM - 1;

static uintptr_t found[ROOM];
static void *expected[ROOM];
static size_t found_depth, expected_depth;

static void go_on(void);

FRAME void bottom(void)
{
    ucontext_t context;
    expected_depth = (size_t)backtrace(expected, ROOM);
    getcontext(&context);
    struct unwind_request request = {&context.uc_mcontext, host.stack, .max_depth = depth_limit};
    found_depth = unwind(&request, found);
}

FRAME void with_small_frame(void)
{
    go_on();
    KEEP(0);
}

FRAME void with_large_frame(void)
{
    char room[40000];
    KEEP(room);
    go_on();
    KEEP(room);
}

FRAME void with_growing_frame(void)
{
    char *room = alloca(1 + (size_t)nrand48(seed) % 3000);
    KEEP(room);
    go_on();
    KEEP(room);
}

/* The compiler describes this one by DWARF expressions. */
FRAME void with_realigned_frame(void)
{
    alignas(256) char aligned[64];
    char *room = alloca(1 + (size_t)nrand48(seed) % 100);
    KEEP(aligned);
    KEEP(room);
    go_on();
    KEEP(aligned);
}

static int compare(const void *one, const void *other)
{
    go_on();
    return one < other;
}

FRAME void through_libc(void)
{
    int pair[2] = {};
    qsort(pair, 2, sizeof *pair, compare);
    KEEP(pair);
}

static void on_signal(int signal)
{
    go_on();
    KEEP(signal);
}

FRAME void through_signal(void)
{
    raise(SIGUSR1);
    KEEP(0);
}

FRAME void go_on(void)
{
    static void (*const kinds[])(void) = {with_small_frame,   with_large_frame,
                                          with_growing_frame, with_realigned_frame,
                                          through_libc,       through_signal};
    if (calls_left-- == 0)
        bottom();
    else
        kinds[(size_t)nrand48(seed) % COUNT_OF(kinds)]();
    KEEP(0);
}

static void matches_backtrace(void **)
{
    for (int chain = 0; chain < CHAINS; chain++) {
        calls_left = (int)(nrand48(seed) % LONGEST);
        go_on();
        assert_int_equal(found_depth, expected_depth);
        /* The innermost differ by where bottom stood. An interrupted address is not moved back. */
        for (size_t i = 1; i < found_depth; i++) {
            bool interrupted = arch_is_signal_return(expected[i - 1]);
            assert_int_equal(found[i] + !interrupted, (uintptr_t)expected[i]);
        }
    }
}

static void marks_a_stack_that_is_too_deep(void **)
{
    depth_limit = 10;
    calls_left = LONGEST;
    go_on();
    depth_limit = ROOM - 1;
    assert_int_equal(found_depth, 11);
    assert_int_equal(found[9] / 16,
                     ((uintptr_t)expected[9] - !arch_is_signal_return(expected[8])) / 16);
    assert_int_equal(found[10], MARK_CUT_DEPTH);
}

/* An address in real code, in or just beside a page with holes around it, or anywhere. */
static uintptr_t wild_word(const char *page, size_t size)
{
    uintptr_t bits = (uintptr_t)nrand48(seed);
    switch (nrand48(seed) % 4) {
    case 0:
        return (uintptr_t)qsort + bits % 200000;
    case 1:
        return (uintptr_t)with_realigned_frame + bits % 200;
    case 2:
        return (uintptr_t)page - 64 + bits % (size + 128) / 8 * 8;
    default:
        return bits * HASH_FACTOR >> bits % 64;
    }
}

static void survives_wild_registers(void **)
{
    const size_t size = 65536;
    char *area = mmap(nullptr, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *page = area + size;
    assert_int_equal(mprotect(page, size, PROT_READ | PROT_WRITE), 0);
    for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
        ((uintptr_t *)page)[i] = wild_word(page, size);
    size_t cut = 0;
    size_t frames = 0;
    for (int i = 0; i < WILD_CONTEXTS; i++) {
        mcontext_t context;
        for (size_t word = 0; word < ARCH_REGISTERS + 3; word++)
            ((uintptr_t *)&context)[word] = wild_word(page, size);
        size_t depth = unwind(
            &(struct unwind_request){&context, host.stack, i % 4 == 0, .max_depth = 64}, found);
        assert_in_range(depth, 1, 65);
        cut += found[depth - 1] < MARK_KERNEL;
        frames += depth;
    }
    assert_in_range(cut, WILD_CONTEXTS * 9 / 10, WILD_CONTEXTS);
    assert_true(frames > WILD_CONTEXTS * 3 / 2); /* so the walks did go somewhere */
    munmap(area, 3 * size);
}

static int set_up(void **)
{
    host_inspect();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_NODEFER},
              nullptr);
    return unwinder_load() ? 0 : -1;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_backtrace),
        cmocka_unit_test(marks_a_stack_that_is_too_deep),
        cmocka_unit_test(survives_wild_registers),
    };
    return cmocka_run_group_tests_name("unwind", tests, set_up, nullptr);
}
