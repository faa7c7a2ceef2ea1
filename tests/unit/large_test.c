/* What only a large profile reaches. */
#include <unistd.h>

#include "report/model/live/live.h"
#include "report/model/moments.h"
#include "report/reader/pack.h"
#include "report/render/html/document.h"
#include "tests/unit/report_checks.h"

enum { SAMPLES = 900000, THREADS = 7, CALLS = 3000 };

/* Writes a profile of over 2 MiB, whose samples are all on one stack. */
static void write_profile(char *path)
{
    struct builder builder;
    int fd = mkstemp(path);

    check_begin(&builder, check_thread(1, SAMPLES));
    builder_sample(&builder, BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, 0x10}));
    for (size_t i = 1; i < SAMPLES; i++)
        builder_sample(&builder, BUILT_CPU, 0, 1, nullptr, 0);
    builder_finish(&builder);
    assert_true(builder.bytes.count > 2 << 20);
    assert_int_equal(write(fd, builder.bytes.at, builder.bytes.count), builder.bytes.count);
    close(fd);
    free(builder.bytes.at);
}

static struct recording recording_at(const char *path)
{
    struct recording recording;

    assert_int_equal(recording_open(&recording, &(struct run_choice){.path = path}), 0);
    assert_int_equal(recording.notes.count, 0);
    return recording;
}

static void assert_whole(const struct model *model)
{
    assert_int_equal(check_weight(model, "app+0x10").samples, SAMPLES);
    assert_int_equal(check_weight(model, "app+0x10").self, SAMPLES * MS);
}

static void top_counts_every_sample_of_a_hot_stack(void **)
{
    char path[] = "/tmp/pmushim-large-XXXXXX";

    write_profile(path);

    struct recording recording = recording_at(path);
    struct live *live = live_open(&recording, &(struct live_options){.window = MS}, MS);
    unlink(path);
    assert_whole(live_model(live, true));
    live_close(live);
}

static void a_pack_of_several_members_keeps_every_sample(void **)
{
    char path[] = "/tmp/pmushim-large-XXXXXX", pack[] = "/tmp/pmushim-large-XXXXXX";
    struct model model;

    write_profile(path);

    struct recording recording = recording_at(path);
    assert_true(pack_write(mkstemp(pack), &recording, "{}"));
    recording_free(&recording);
    recording = recording_at(pack);
    unlink(path);
    unlink(pack);
    assert_int_equal(model_load(&model, &recording, nullptr), 0);
    model_name(&model, &(struct naming){});
    assert_whole(&model);
    model_free(&model);
}

static void expect_next(void *context, const struct moment *moment)
{
    size_t *seen = context;

    assert_int_equal(moment->time, (1 + *seen / THREADS) * MS);
    assert_int_equal(moment->sample.thread, *seen % THREADS);
    ++*seen;
}

static void samples_come_by_time_and_then_by_thread(void **)
{
    struct builder builder;
    struct model model;
    size_t seen = 0;

    builder_begin(&builder, 1, "app");
    for (uint32_t stream = 1; stream <= THREADS; stream++) {
        builder_chunk(&builder, stream);
        builder_thread(&builder, check_thread(stream, CALLS), nullptr, 0);
        for (size_t i = 0; i < CALLS; i++)
            builder_sample(&builder, BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, 0x10}));
    }
    builder_load(&builder, 1, nullptr, &model);

    struct moments moments = moments_collect(&model);
    moments_visit(&moments, expect_next, &seen);
    assert_int_equal(seen, THREADS * CALLS);
    free(moments.at);
    model_free(&model);
}

/* Returns a page, for free(), in which each call gets two weights, in steps of stride. */
static char *page_of(const struct model *model, const struct call_tree *tree, uint32_t stride)
{
    struct document document;
    char *page;
    size_t size;
    FILE *out = open_memstream(&page, &size);

    document_open(&document, "app");
    document_add_calls(&document, tree, model, 1);
    for (uint32_t i = 0; i < 2 * CALLS; i++) {
        uint32_t call = 1 + i * stride % CALLS;
        document_add_weight(&document, &(struct tally){.node = call, .weight = call}, 0);
    }
    document_write(&document, out);
    fclose(out);
    return page;
}

static void a_page_sums_its_weights_in_any_order(void **)
{
    struct builder builder;
    struct model model;
    struct call_tree tree;

    check_begin(&builder, check_thread(1, CALLS));
    for (uint64_t i = 0; i < CALLS; i++)
        builder_sample(&builder, BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, 1 + i}));
    builder_load(&builder, 1, nullptr, &model);
    calls_build(&tree, &model, 0, false);

    char *one = page_of(&model, &tree, 1), *other = page_of(&model, &tree, 1237);
    check_holds(one, "\"entries\":3000}");
    assert_string_equal(one, other);
    free(one);
    free(other);
    calls_free(&tree);
    model_free(&model);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(top_counts_every_sample_of_a_hot_stack),
        cmocka_unit_test(a_pack_of_several_members_keeps_every_sample),
        cmocka_unit_test(samples_come_by_time_and_then_by_thread),
        cmocka_unit_test(a_page_sums_its_weights_in_any_order),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
