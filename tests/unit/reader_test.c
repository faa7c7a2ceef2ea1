/* A truncated or damaged profile gives what is readable, and says so. */
#include <string.h>

#include "tests/unit/report_checks.h"

enum { SAMPLES = 30 };

static struct builder built;
static size_t second_chunk;

/* Sample N has the one frame N, in three chunks of one stream. Each is then repeated by number. */
static int build(void **)
{
    check_begin(&built, check_thread(1, 2 * SAMPLES));
    for (uint64_t i = 1; i <= SAMPLES; i++) {
        builder_sample(&built, BUILT_CPU, i * MS, 0, BUILT_FRAMES({BUILT_APP, i}));
        builder_sample(&built, BUILT_CPU, 0, i, nullptr, 0);
        if (i % (SAMPLES / 3) == 0 && i < SAMPLES)
            builder_chunk(&built, 1);
        second_chunk = i == SAMPLES / 3 ? built.chunk : second_chunk;
    }
    builder_finish(&built);
    return 0;
}

static int load(struct model *model, size_t size, size_t wiped, size_t wiped_size)
{
    uint8_t *data = memcpy(memory_zeroed(size, 1), built.bytes.at, size);
    struct recording recording = {};
    struct profile profile;

    memset(data + wiped, 0, wiped_size);
    profile_adopt(&profile, "one.pmu", data, size);
    VEC_PUSH(&recording.profiles, profile);

    int result = model_load(model, &recording, nullptr);
    model_name(model, &(struct naming){});
    return result;
}

/* A sample's weight says which frame it must have. */
static void check_no_sample_moved(const struct model *model)
{
    VEC_EACH (tally, &model->tallies) {
        const struct node *node = &model->nodes.at[tally->node];
        if (!node->cut)
            assert_int_equal(model->locations.at[node->location].address * MS * tally->samples,
                             tally->weight);
    }
}

static void every_truncation_is_said_and_keeps_what_came_before(void **)
{
    uint64_t samples = 0;
    struct model model;

    for (size_t size = 0; size < built.bytes.count; size++) {
        assert_int_equal(load(&model, size, 0, 0), size < sizeof built.header ? -1 : 0);
        check_holds(model.notes.at[0], "truncated");
        check_no_sample_moved(&model);
        assert_in_range(model.coverage.samples, samples, samples + 1);
        samples = model.coverage.samples;
        model_free(&model);
    }
    assert_in_range(samples, 2 * SAMPLES - 1, 2 * SAMPLES);
}

static void reading_goes_on_after_a_lost_chunk(void **)
{
    struct model model;

    assert_int_equal(load(&model, built.bytes.count, second_chunk, sizeof(struct format_chunk)), 0);
    check_holds(model.notes.at[0], "damaged");
    assert_int_equal(model.coverage.samples, 2 * SAMPLES * 2 / 3);
    assert_int_equal(check_weight(&model, "[cut: damaged profile]").samples, SAMPLES / 3);
    check_no_sample_moved(&model);
    model_free(&model);
}

static void wiped_records_are_noticed(void **)
{
    struct model model;

    assert_int_equal(
        load(&model, built.bytes.count, second_chunk + sizeof(struct format_chunk), 32), 0);
    check_holds(model.notes.at[0], "damaged");
    check_no_sample_moved(&model);
    model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_said_and_keeps_what_came_before),
        cmocka_unit_test(reading_goes_on_after_a_lost_chunk),
        cmocka_unit_test(wiped_records_are_noticed),
    };

    return cmocka_run_group_tests(tests, build, nullptr);
}
