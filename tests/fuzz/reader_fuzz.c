/* Any bytes, as a profile, through the model and the formats that need no binaries. */
#include <string.h>

#include "report/model/calls.h"
#include "report/model/timeline.h"
#include "report/render/diff.h"
#include "report/render/export/script.h"
#include "report/render/sched/sched.h"
#include "tests/unit/profile_builder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Chance seldom gets past a chunk's check, so other input becomes the records of a valid chunk. */
static void make_profile(struct profile *profile, const uint8_t *data, size_t size)
{
    struct builder built;

    if (size >= sizeof FORMAT_MAGIC && memcmp(data, FORMAT_MAGIC, sizeof FORMAT_MAGIC) == 0) {
        profile_adopt(profile, "fuzz.pmu", memcpy(memory_zeroed(size, 1), data, size), size);
        return;
    }
    builder_begin(&built, 1, "fuzz");
    builder_chunk(&built, 1);
    for (size_t i = 0; i < size; i++)
        VEC_PUSH(&built.bytes, data[i]);
    builder_finish(&built);
    profile_adopt(profile, "fuzz.pmu", memory_resize(built.bytes.at, built.bytes.count, 1),
                  built.bytes.count);
}

static void count_sample(void *context, const struct tally *sample, uint64_t)
{
    *(uint64_t *)context += sample->samples;
}

static void render_difference(FILE *out, const struct model *model)
{
    struct comparison comparison;
    const struct diff_page page = {.comparison = &comparison};

    comparison_build(&comparison, model, model);
    render_diff_text(out, &page);
    render_diff_json(out, &page);
    render_diff_html(out, &page);
    /* A run is no regression of itself. */
    if (regressions_find(&comparison, 0).count)
        abort();
    comparison_free(&comparison);
}

static void render_schedule(const struct page *page)
{
    struct schedule schedule;

    schedule_build(&schedule, page->model, 2);
    sched_put_table(page, &schedule);
    sched_put_waits(page, &schedule);
    sched_put_map(page, &schedule);
    sched_put_history(page, &schedule);
    sched_put_json(page, &schedule);
    schedule_free(&schedule);
}

static void render(const struct model *model, unsigned choice)
{
    const struct render_options options = {
        .sort = {KEY_TID, KEY_DSO, KEY_SYM},
        .keys = KEY_TID | KEY_DSO | KEY_SYM,
        .columns = choice & 1 ? COLUMNS_SELF : COLUMNS_BOTH,
        .graph = {.shown = true, .callee_first = choice & 2, .threshold = 5},
        .limit = 3,
        .width = 80,
    };
    FILE *out = fopen("/dev/null", "we");
    if (!out)
        abort();
    /* Compressing is slow, so only some inputs get every format. */
    bool every = choice / 8 % 8 == 0;

    for (const struct output_format *format = output_formats; format->name; format++)
        if (every || (!(format->flags & FORMAT_BINARY) && format->render != render_html))
            format->render(out, model, &options);
    render_schedule(&(struct page){out, model, &options});
    if (every) {
        render_script(out, model, &(struct script_style){.fields = SCRIPT_DEFAULT});
        render_difference(out, model);
    }
    fclose(out);
}

/* The input must not choose files for the test to open. */
static void name_without_files(struct model *model)
{
    enum binary_kind *kinds = memory_zeroed(model->modules.count, sizeof *kinds);

    for (size_t i = 0; i < model->modules.count; i++) {
        kinds[i] = model->modules.at[i].id.kind;
        model->modules.at[i].id.kind = BINARY_NONE;
    }
    model_name(model, &(struct naming){});
    for (size_t i = 0; i < model->modules.count; i++)
        model->modules.at[i].id.kind = kinds[i];
    free(kinds);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct recording recording = {};
    struct profile profile;
    struct model model;
    uint64_t samples = 0;

    make_profile(&profile, data, size);
    VEC_PUSH(&recording.profiles, profile);
    if (model_load(&model, &recording,
                   &(struct filter){.hide_kernel = size & 4, .shows_states = size & 64}) == 0) {
        name_without_files(&model);
        render(&model, (unsigned)size);
        timeline_visit(&model,
                       &(struct timeline_visitor){.sample = count_sample, .context = &samples});
        if (samples != model.coverage.samples)
            abort();
    }
    model_free(&model);
    return 0;
}
