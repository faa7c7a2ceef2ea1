/* Every sample that the shim stores comes back from the tool's reader as it went in, through the
 * growth of the file and the forgetting of nodes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "report/reader/profile.h"
#include "runtime/host.h"
#include "runtime/sigsafe/kernel/clock.h"
#include "runtime/sigsafe/store/ledger.h"
#include "runtime/sigsafe/store/stack_tree.h"
#include "runtime/sigsafe/store/store.h"

enum { SAMPLES = 60000, STREAMS = 3, DEEPEST = 24, MOST_NODES = SAMPLES * DEEPEST };

struct node {
    uint64_t parent;
    uintptr_t frame;
};

static char path[64];

/* Each sample follows from its number. Most stacks repeat; some are new at every level. */
static struct sample sample_number(unsigned number, uintptr_t *frames)
{
    unsigned short seed[3] = {(unsigned short)number, 7, (unsigned short)(number * 31)};
    struct sample sample = {
        .event = number % 2, .time = number * UINT64_C(1500000), .frames = frames};
    sample.weight = nrand48(seed) % 8 ? 1000 : (uint64_t)nrand48(seed) << 20;
    sample.depth = 1 + (size_t)nrand48(seed) % DEEPEST;
    long variety = nrand48(seed) % 4 ? 1 : 100000;
    for (size_t i = 0; i < sample.depth; i++) {
        const uintptr_t kinds[] = {0x10000, (uintptr_t)sample_number, UINT64_C(0xffffffff81000000)};
        uintptr_t offset = (uintptr_t)(nrand48(seed) % variety);
        size_t kind = (sample.depth - i) % 3;
        frames[i] = kinds[kind] + (kind == 1 ? offset % 64 : offset);
    }
    if (number % 7 == 0)
        frames[sample.depth - 1] = MARK_CUT_DEPTH;
    return sample;
}

static unsigned write_samples(uint64_t cap)
{
    struct stream streams[STREAMS] = {{.id = 1}, {.id = 2}, {.id = 3}};
    uintptr_t frames[DEEPEST];
    strcpy(path, "/tmp/pmushim-store-XXXXXX");
    int fd = mkstemp(path);
    store_after_fork();
    ledger_join(-1, cap);
    assert_true(store_prepare(fd, path));
    store_begin(clock_realtime(), 0);
    close(fd);
    unsigned number = 0;
    for (; number < SAMPLES; number++) {
        struct sample sample = sample_number(number, frames);
        if (!stack_tree_add_sample(&streams[number % STREAMS], &sample))
            break;
    }
    store_end(ENDING_EXIT);
    return number;
}

static uintptr_t frame_of(uint64_t module, uint64_t address, uint64_t bias)
{
    return module == MODULE_KERNEL         ? ~address
           : module >= MODULE_FIRST_LOADED ? address + bias
                                           : address;
}

static unsigned check_samples(void)
{
    static struct node nodes[MOST_NODES];
    struct profile profile;
    struct record record;
    profile_read(&profile, path);
    unlink(path);
    assert_true(!profile.unusable && !profile.truncated && !profile.damaged);
    uint64_t bias = 0;
    uint64_t node_count = 0;
    unsigned count = 0;
    for (struct record_cursor cursor = {.profile = &profile}; record_next(&cursor, &record);) {
        node_count = record.type == RECORD_STREAM ? 0 : node_count;
        bias = record.type == RECORD_MODULE ? record.module.fixed.bias : bias;
        if (record.type != RECORD_SAMPLE)
            continue;
        uint64_t node = record.sample.node;
        for (uint64_t left = record.sample.frame_count, module, address; left; left--) {
            record_next_frame(&record, &module, &address);
            nodes[++node_count] = (struct node){node, frame_of(module, address, bias)};
            node = node_count;
        }
        uintptr_t frames[DEEPEST];
        struct sample sample = sample_number((unsigned)(record.sample.time / 1500000), frames);
        assert_int_equal(record.sample.event, sample.event);
        assert_int_equal(record.sample.weight, sample.weight);
        for (size_t i = 0; i < sample.depth; i++, node = nodes[node].parent)
            assert_int_equal(nodes[node].frame, frames[i]);
        assert_int_equal(node, 0);
        count++;
    }
    profile_free(&profile);
    return count;
}

static void samples_come_back_whole(void **)
{
    assert_int_equal(write_samples(UINT64_MAX), SAMPLES);
    assert_true(store_header->used > 1 << 20); /* several windows */
    assert_int_equal(check_samples(), SAMPLES);
}

static void the_cap_refuses_samples_and_keeps_the_earlier(void **)
{
    const uint64_t cap = 256 << 10;
    unsigned stored = write_samples(cap);
    assert_int_equal(store_refusal(), DROP_SIZE_CAP);
    assert_in_range(store_header->used, cap / 2, cap);
    assert_int_equal(check_samples(), stored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_back_whole),
        cmocka_unit_test(the_cap_refuses_samples_and_keeps_the_earlier),
    };
    host_inspect();
    return cmocka_run_group_tests_name("store", tests, nullptr, nullptr);
}
