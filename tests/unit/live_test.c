/* A model that follows a growing profile, and the screens that show it. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "report/model/live/live.h"
#include "report/model/neighbours.h"
#include "report/render/top/browser.h"
#include "tests/unit/profile_builder.h"

enum { STREAMS = 3, SAMPLES = 600, ADDRESSES = 12, SEEDS = 8, WINDOW_UPDATES = 3 };

/* A moment in the writing of a profile. */
struct moment {
    size_t chunk, end;
    uint64_t weight; /* of the samples so far */
};

struct story {
    struct builder builder;
    VEC(struct moment) moments;
};

static void make_story(struct story *story, unsigned seed)
{
    struct builder *builder = &story->builder;
    unsigned nodes[STREAMS] = {}, stream = 0;
    uint64_t weights[STREAMS] = {}, sum = 0;

    *story = (struct story){};
    builder_begin(builder, 1, "app\033[J");
    builder->header.ending = ENDING_NONE;
    for (unsigned i = 0; i < SAMPLES; i++) {
        bool moves = i < STREAMS || rand_r(&seed) % 8 == 0;
        if (moves)
            builder_chunk(builder,
                          1 + (stream = i < STREAMS ? i : (unsigned)rand_r(&seed) % STREAMS));
        if (i < STREAMS || rand_r(&seed) % 50 == 0)
            builder_thread(builder, (struct format_thread){.tid = 1 + i, .name = "日本語\n"},
                           nullptr, 0);

        uint64_t weight = !weights[stream] || rand_r(&seed) % 4 == 0 ? MS + i : 0;
        size_t count = nodes[stream] ? (size_t)(rand_r(&seed) % 2) : 1;
        builder_sample(builder, BUILT_CPU, weight, (unsigned)rand_r(&seed) % (nodes[stream] + 1),
                       &(struct built_frame){BUILT_APP, 1 + (unsigned)rand_r(&seed) % ADDRESSES},
                       count);
        nodes[stream] += (unsigned)count;
        sum += weights[stream] = weight ? weight : weights[stream];
        if (i == SAMPLES - 1 || rand_r(&seed) % 10 == 0)
            VEC_PUSH(&story->moments, (struct moment){builder->chunk, builder->bytes.count, sum});
    }
    builder_finish(builder);
}

/* Writes the file as it was at that moment. */
static void publish(int fd, const struct story *story, const struct moment *moment)
{
    const struct builder *builder = &story->builder;
    struct format_header header = builder->header;
    struct format_chunk chunk;

    memcpy(&chunk, builder->bytes.at + moment->chunk, sizeof chunk);
    chunk.used = (uint32_t)(moment->end - moment->chunk - sizeof chunk);
    header.used = moment->chunk + chunk.size;
    assert_int_equal(pwrite(fd, builder->bytes.at, header.used, 0), header.used);
    assert_int_equal(pwrite(fd, &header, sizeof header, 0), sizeof header);
    assert_int_equal(pwrite(fd, &chunk, sizeof chunk, (off_t)moment->chunk), sizeof chunk);
}

static void assert_same_functions(const struct model *one, const struct model *other)
{
    struct table a, b;

    table_build(&a, one, KEY_DSO | KEY_SYM);
    table_build(&b, other, KEY_DSO | KEY_SYM);
    table_sort(&a, one, false);
    table_sort(&b, other, false);
    assert_int_equal(a.rows.count, b.rows.count);
    for (size_t i = 0; i < a.rows.count; i++) {
        assert_string_equal(table_function(one, &a.rows.at[i])->name,
                            table_function(other, &b.rows.at[i])->name);
        assert_memory_equal(a.rows.at[i].weights, b.rows.at[i].weights, sizeof(struct weight));
    }
    table_free(&a);
    table_free(&b);
}

static void follow_story(const char *folder, int fd, unsigned seed)
{
    struct story story;
    struct recording recording;
    struct model whole;

    make_story(&story, seed);
    publish(fd, &story, story.moments.at);
    assert_int_equal(recording_open(&recording, &(struct run_choice){.path = folder}), 0);

    const struct moment *moments = story.moments.at;
    struct live *live =
        live_open(&recording, &(struct live_options){.window = WINDOW_UPDATES * MS}, MS);
    for (size_t i = 1; i < story.moments.count; i++) {
        size_t first = i > WINDOW_UPDATES ? i - WINDOW_UPDATES : 0;
        publish(fd, &story, &moments[i]);
        assert_true(live_update(live, (1 + i) * MS));

        const struct model *recent = live_model(live, false);
        assert_int_equal(recent->elapsed, (i - first) * MS);
        assert_int_equal(recent->events.at->weight, moments[i].weight - moments[first].weight);
        assert_int_equal(recent->coverage.sampled_ns, recent->events.at->weight);
        assert_int_equal(live_model(live, true)->events.at->weight, moments[i].weight);
    }
    builder_load(&story.builder, 1, nullptr, &whole);
    assert_same_functions(live_model(live, true), &whole);
    assert_int_equal(live_model(live, true)->coverage.threads, whole.coverage.threads);
    model_free(&whole);
    live_close(live);
    free(story.moments.at);
}

static void following_gives_what_reading_at_once_does(void **)
{
    char folder[] = "/tmp/pmushim-live-XXXXXX";
    char *path = memory_printf("%s/app.pmu", mkdtemp(folder));

    for (unsigned seed = 0; seed < SEEDS; seed++) {
        int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        follow_story(folder, fd, seed);
        close(fd);
    }
    unlink(path);
    rmdir(folder);
    free(path);
}

static void a_mapped_profile_may_shrink(void **)
{
    char path[] = "/tmp/pmushim-live-XXXXXX";
    int fd = mkstemp(path);
    struct builder builder;
    struct recording recording;
    struct model model;

    builder_begin(&builder, 1, "app");
    builder_chunk(&builder, 1);
    for (int i = 0; i < 100 * SAMPLES; i++)
        builder_sample(&builder, BUILT_CPU, MS, 0, nullptr, 0);
    builder_finish(&builder);
    assert_int_equal(write(fd, builder.bytes.at, builder.bytes.count), builder.bytes.count);
    assert_int_equal(recording_open(&recording, &(struct run_choice){.path = path}), 0);
    assert_true(recording.profiles.at->mapped);
    assert_int_equal(ftruncate(fd, (off_t)builder.bytes.count / 4), 0);
    assert_int_equal(model_load(&model, &recording, nullptr), 0);
    assert_in_range(model.coverage.samples, 20 * SAMPLES, 30 * SAMPLES);
    assert_non_null(strstr(model.notes.at[0], "is damaged"));
    model_free(&model);
    free(builder.bytes.at);
    close(fd);
    unlink(path);
}

static uint32_t function_named(const struct model *model, const char *name)
{
    for (uint32_t i = 0; i < model->functions.count; i++)
        if (strcmp(model->functions.at[i].name, name) == 0)
            return i;
    fail();
    return 0;
}

static void a_recursive_stack_counts_once_for_each_neighbour(void **)
{
    struct builder builder;
    struct model model;
    struct call_tree tree;
    struct neighbours found;

    builder_begin(&builder, 1, "app");
    builder_chunk(&builder, 1);
    builder_sample(&builder, BUILT_CPU, 5, 0,
                   BUILT_FRAMES({BUILT_APP, 1}, {BUILT_APP, 2}, {BUILT_APP, 2}, {BUILT_APP, 2},
                                {BUILT_APP, 3}));
    builder_sample(&builder, BUILT_CPU, 2, 2, nullptr, 0);
    builder_load(&builder, 1, nullptr, &model);
    calls_build(&tree, &model, 0, false);

    uint32_t middle = function_named(&model, "app+0x2");
    neighbours_find(&found, &model, &tree, middle, 0);
    assert_int_equal(found.callers[function_named(&model, "app+0x1")], 7);
    assert_int_equal(found.callers[middle], 5);
    assert_int_equal(found.callees[middle], 5);
    assert_int_equal(found.callees[function_named(&model, "app+0x3")], 5);
    neighbours_free(&found);
    calls_free(&tree);
    model_free(&model);
}

static void assert_fits(const struct canvas *canvas)
{
    int row = 0, column = 0;

    VEC_EACH (stroke, &canvas->strokes) {
        assert_true(stroke->row > row || (stroke->row == row && stroke->column >= column));
        row = stroke->row;
        column = stroke->column + stroke->width;
        assert_in_range(row, 0, canvas->height - 1);
        assert_in_range(column, 0, canvas->width);
        for (const unsigned char *at = (const unsigned char *)stroke->text; *at; at++)
            assert_in_range(*at, ' ', canvas->ascii ? '~' : UINT8_MAX);
    }
}

static void any_keys_on_any_screen_stay_within_it(void **)
{
    static const char letters[] = "\t\t/sew i?jjkGx1\xe6";
    struct story story;
    struct model model;
    struct browser browser;
    unsigned seed = 1;

    make_story(&story, seed);
    builder_load(&story.builder, 1, nullptr, &model);
    browser_open(&browser, true);
    browser_show(&browser, &model);
    for (int i = 0; i < 3000; i++) {
        struct canvas canvas = {.width = 1 + rand_r(&seed) % 120,
                                .height = 1 + rand_r(&seed) % 30,
                                .ascii = rand_r(&seed) % 2,
                                .interactive = true};
        int key = rand_r(&seed) % 2
                      ? (unsigned char)letters[(size_t)rand_r(&seed) % strlen(letters)]
                      : BROWSER_UP + rand_r(&seed) % (BROWSER_ESCAPE + 1 - BROWSER_UP);
        assert_true(browser_press(&browser, key));
        browser_draw(&browser, &canvas);
        assert_fits(&canvas);
        canvas_free(&canvas);
    }
    browser_close(&browser);
    model_free(&model);
    free(story.moments.at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapped_profile_may_shrink), /* first, or cmocka takes SIGBUS back */
        cmocka_unit_test(following_gives_what_reading_at_once_does),
        cmocka_unit_test(a_recursive_stack_counts_once_for_each_neighbour),
        cmocka_unit_test(any_keys_on_any_screen_stay_within_it),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
