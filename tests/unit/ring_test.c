/* The ring decoder, on made-up records: also those that need a PMU, such as branch stacks. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "runtime/sigsafe/sample/ring.h"

enum { WORDS = 64 };

#define KERNEL(offset) (UINT64_C(0xffffffff81000000) + (offset))
#define PUT(type, misc, ...)                                                                       \
    put(type, misc, (const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}) / 8)

static struct perf_event_mmap_page control;
static uint64_t data[WORDS];
static struct ring_record record;

static struct ring ring_from(uint64_t word, uint64_t sample_type)
{
    control.data_head = control.data_tail = word * 8;
    return (struct ring){&control, data, WORDS, PERF_SAMPLE_IP | sample_type, 0, 0};
}

static void put(uint32_t type, uint64_t misc, const uint64_t *body, size_t words)
{
    data[control.data_head / 8 % WORDS] = type | misc << 32 | (uint64_t)(words + 1) * 8 << 48;
    for (size_t i = 0; i < words; i++)
        data[(control.data_head / 8 + 1 + i) % WORDS] = body[i];
    control.data_head += (words + 1) * 8;
}

static void reads_a_kernel_chain_wherever_it_wraps(void **)
{
    for (uint64_t start = 0; start < WORDS; start++) {
        struct ring ring = ring_from(start, PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN);
        PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, KERNEL(16), 777, 3, PERF_CONTEXT_KERNEL,
            KERNEL(16), KERNEL(48));
        assert_true(ring_take(&ring, &record));
        assert_true(record.type == RING_SAMPLE && record.in_kernel && record.last);
        assert_int_equal(record.count, 777);
        assert_int_equal(record.kernel_depth, 2);
        assert_int_equal(record.kernel[0], KERNEL(16));
        assert_int_equal(record.kernel[1], KERNEL(47));
        assert_true(ring_is_empty(&ring));
    }
}

static void reads_the_user_calls_of_a_branch_stack(void **)
{
    struct ring ring = ring_from(60, PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 0x5000, 0, 3, 0x4010, 0x5000, 0, KERNEL(0), 1, 0,
        0x3020, 0x4000, 0);
    assert_true(ring_take(&ring, &record));
    assert_false(record.in_kernel);
    assert_int_equal(record.ip, 0x5000);
    assert_int_equal(record.call_depth, 2);
    assert_int_equal(record.calls[0], 0x4010);
    assert_int_equal(record.calls[1], 0x3020);
}

static void reads_losses_and_passes_over_other_records(void **)
{
    struct ring ring = ring_from(0, 0);
    PUT(PERF_RECORD_COMM, 0, 1, 2);
    PUT(PERF_RECORD_LOST, 0, 9, 41);
    PUT(PERF_RECORD_THROTTLE, 0, 1, 2, 3);
    PUT(PERF_RECORD_UNTHROTTLE, 0, 1, 2, 3);
    assert_true(ring_take(&ring, &record));
    assert_true(record.type == RING_LOST && !record.last);
    assert_int_equal(record.count, 41);
    assert_true(ring_take(&ring, &record));
    assert_int_equal(record.type, RING_THROTTLE);
    assert_false(ring_take(&ring, &record));
    assert_true(ring_is_empty(&ring));
}

static void keeps_a_count_inside_its_record(void **)
{
    struct ring ring = ring_from(0, PERF_SAMPLE_CALLCHAIN);
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, KERNEL(1), UINT64_MAX, KERNEL(1));
    PUT(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, KERNEL(2), 0);
    assert_true(ring_take(&ring, &record));
    assert_int_equal(record.kernel_depth, 1);
    assert_true(ring_take(&ring, &record));
    assert_int_equal(record.ip, KERNEL(2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_kernel_chain_wherever_it_wraps),
        cmocka_unit_test(reads_the_user_calls_of_a_branch_stack),
        cmocka_unit_test(reads_losses_and_passes_over_other_records),
        cmocka_unit_test(keeps_a_count_inside_its_record),
    };
    return cmocka_run_group_tests_name("ring", tests, nullptr, nullptr);
}
