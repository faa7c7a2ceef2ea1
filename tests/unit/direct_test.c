/* Reading counters with rdpmc, on made-up pages. The instruction faults in a process that has
 * mapped no counter, so a handler plays the processor. tests/arm/ tries the real thing. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <signal.h>

#include "runtime/sigsafe/arch/counter.h"
#include "runtime/sigsafe/region/direct.h"

enum { FIXED = 1 << 30, METRICS = 1 << 29, WIDTH = 48, ANCHOR_TIME = 5000 };

#define WRAP (UINT64_C(1) << WIDTH)

static struct perf_event_mmap_page pages[2];
static struct counter_set set = {2, {{.members = 2}, {.handle = 1, .cell = 1}}};
static struct direct direct;
static struct format_cell cells[2];
static volatile int faults;
static volatile bool switches_out;

#ifdef __x86_64__
/* General counter 2 has counted 70 towards its overflow; fixed counter 1 has counted 900. */
static void play_processor(int, siginfo_t *, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    uint32_t number = (uint32_t)registers[REG_RCX];
    uint64_t value = WRAP - 1000 + (number == 2 ? 70 : number == (FIXED | 1) ? 900 : 0);

    registers[REG_RAX] = (uint32_t)value;
    registers[REG_RDX] = (greg_t)(value >> 32);
    registers[REG_RIP] += 2;
    pages[0].lock += switches_out ? 2 : 0;
    faults++;
}
#endif

/* The kernel's offset may take the register as signed or as unsigned; each page has one way. */
static void prepare(void)
{
    switches_out = false;
    faults = 0;
#ifdef __x86_64__
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = play_processor, .sa_flags = SA_SIGINFO},
              nullptr);
    arch_counter_read(0, &(uint64_t){});
#endif
    if (!faults) {
        print_message("skipped: this machine is no x86-64, or lets every process use rdpmc\n");
        skip();
    }
    pages[0] = (struct perf_event_mmap_page){
        .index = 1 + 2, .offset = 3 * WRAP + 1000, .cap_user_rdpmc = 1, .pmc_width = WIDTH};
    pages[1] = pages[0];
    pages[1].index = 1 + (FIXED | 1);
    pages[1].offset = (int64_t)(40 + 1000 - WRAP);
    direct_start(&direct, &set);
    direct.counters[0] = (struct direct_counter){
        pages, 3 * WRAP + 10, true, .enabled = 800, .running = 600, .time = ANCHOR_TIME};
    direct.counters[1] = (struct direct_counter){pages + 1, .value = 50};
}

static void a_running_group_is_read_without_the_kernel(void **)
{
    prepare();
    direct_read(&direct, ANCHOR_TIME + 100, cells);
    assert_int_equal(direct.reads, 0);
    assert_int_equal(cells[0].value, 3 * WRAP + 70);
    assert_int_equal(cells[1].value, 940);
    assert_int_equal(cells[1].enabled, 900);
    assert_int_equal(cells[1].running, 700);
}

static void any_doubt_goes_to_the_kernel(void **)
{
    for (int doubt = 0; doubt < 6; doubt++) {
        prepare();
        switches_out = doubt == 0;
        pages[1].lock = doubt == 1 ? 2 : 0;
        pages[1].cap_user_rdpmc = doubt != 2;
        if (doubt >= 3)
            pages[1].index = (const uint32_t[]){0, 1 + METRICS, 1 + (FIXED | 3)}[doubt - 3];
        direct_read(&direct, ANCHOR_TIME, cells);
        assert_int_equal(direct.reads, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_running_group_is_read_without_the_kernel),
        cmocka_unit_test(any_doubt_goes_to_the_kernel),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
