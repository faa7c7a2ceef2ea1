/* Stacks, filters and the time that samples do not cover. */
#include <string.h>

#include "report/model/timeline.h"
#include "tests/unit/report_checks.h"

#define APP(address) {BUILT_APP, address}
#define KERNEL(address) {MODULE_KERNEL, address}

static struct builder built[2];
static struct model model;

static int release(void **)
{
    model_free(&model);
    return 0;
}

static void add_samples(struct builder *builder, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        builder_sample(builder, BUILT_CPU, MS, 0, BUILT_FRAMES(APP(1)));
}

static void stacks_merge_by_content_across_processes(void **)
{
    for (uint32_t i = 0; i < 2; i++) {
        builder_begin(&built[i], i + 1, "app");
        builder_chunk(&built[i], 1);
        builder_thread(&built[i], check_thread(1, 3), nullptr, 0);
        builder_sample(&built[i], BUILT_CPU, MS, 0, BUILT_FRAMES(APP(1), APP(2)));
        builder_chunk(&built[i], 2);
        builder_chunk(&built[i], 1);
        builder_sample(&built[i], BUILT_CPU, 0, 2, nullptr, 0);
        builder_sample(&built[i], BUILT_CPU, 0, 1, BUILT_FRAMES(APP(2)));
    }
    builder_load(built, 2, nullptr, &model);
    assert_string_equal(check_render(&model, "folded", nullptr), "app+0x1;app+0x2 6000\n");
}

static void recursion_counts_once_in_total(void **)
{
    check_begin(built, check_thread(1, 2));
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES(APP(1), APP(2), APP(1), APP(2)));
    builder_sample(built, BUILT_CPU, MS, 3, nullptr, 0);
    builder_load(built, 1, nullptr, &model);
    assert_int_equal(check_weight(&model, "app+0x1").total, 2 * MS);
    assert_int_equal(check_weight(&model, "app+0x1").self, MS);
    assert_int_equal(check_weight(&model, "app+0x2").total, 2 * MS);
}

static void shim_shows_only_as_a_leaf_and_cuts_are_marked(void **)
{
    check_begin(built, check_thread(1, 3));
    builder_sample(built, BUILT_CPU, MS, 0,
                   BUILT_FRAMES(APP(1), {BUILT_SHIM, 7}, {BUILT_SHIM, 8}, APP(2)));
    builder_sample(built, BUILT_CPU, MS, 3, nullptr, 0);
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES({MODULE_MARK, MARK_CUT_DEPTH}, APP(3)));
    builder_load(built, 1, nullptr, &model);

    const char *folded = check_render(&model, "folded", nullptr);
    check_holds(folded, "app+0x1;app+0x2 1000\n");
    check_holds(folded, "app+0x1;[pmushim] 1000\n");
    check_holds(folded, "[cut: too deep];app+0x3 1000\n");
    assert_int_equal(model.coverage.cuts[MARK_CUT_DEPTH], 1);
}

static void hidden_kernel_time_goes_to_its_caller(void **)
{
    check_begin(built, check_thread(1, 2));
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES(APP(1), KERNEL(5), KERNEL(6)));
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES(KERNEL(5), KERNEL(6)));
    builder_load(built, 1, &(struct filter){.hide_kernel = true}, &model);
    assert_int_equal(check_weight(&model, "app+0x1").self, MS);
    assert_int_equal(check_weight(&model, "[kernel]").total, MS);
}

static void each_kind_of_unsampled_time_has_its_row(void **)
{
    struct format_thread late = check_thread(1, 30), user = check_thread(2, 50),
                         none = check_thread(3, 60);

    late.cpu_before = 20 * MS;
    user.flags |= THREAD_USER_ONLY;
    none.source = SOURCE_NONE;
    none.cause = CAUSE_NO_TIMER;
    check_begin(built, late);
    add_samples(built, 10);
    builder_thread(built, user, nullptr, 0);
    add_samples(built, 10);
    builder_thread(built, none, nullptr, 0);
    built->header.overflow = (struct format_overflow){5, {{70 * MS}}};
    built->header.usage.value[USAGE_CPU_NS] += (70 + 80) * MS;
    builder_load(built, 1, nullptr, &model);

    assert_int_equal(check_weight(&model, "[before sampling began]").self, 20 * MS);
    assert_int_equal(check_weight(&model, "[kernel, not sampled]").self, 40 * MS);
    assert_int_equal(check_weight(&model, "[not sampled: the kernel refused a CPU timer]").self,
                     60 * MS);
    assert_int_equal(check_weight(&model, "[no room for a profile]").self, 70 * MS);
    assert_int_equal(check_weight(&model, "[unseen threads and thread exits]").self, 80 * MS);
    assert_int_equal(model.events.at[0].weight + model.events.at[0].gap, model.coverage.used_ns);
    assert_string_equal(check_render(&model, "folded", nullptr),
                        "app+0x1 20000\n[kernel, not sampled] 40000\n");
}

static void noise_is_no_row_even_over_many_short_threads(void **)
{
    struct format_thread brief = check_thread(2, 0);

    check_begin(built, check_thread(1, 102));
    add_samples(built, 100);
    brief.usage.value[USAGE_CPU_NS] = MS / 10;
    for (unsigned i = 0; i < 1000; i++) {
        builder_thread(built, brief, nullptr, 0);
        add_samples(built, i % 10 == 0);
    }
    builder_load(built, 1, nullptr, &model);
    assert_int_equal(model.gaps.count, 0);
}

static void a_real_shortfall_is_a_row(void **)
{
    check_begin(built, check_thread(1, 100));
    add_samples(built, 60);
    builder_load(built, 1, nullptr, &model);
    assert_int_equal(check_weight(&model, "[not sampled]").self, 40 * MS);
}

static void out_of_date_totals_are_not_unseen_threads(void **)
{
    struct format_thread live = check_thread(1, 50);

    live.flags = 0;
    check_begin(built, live);
    add_samples(built, 100);
    built->header.usage.value[USAGE_CPU_NS] = 90 * MS;
    builder_load(built, 1, nullptr, &model);
    assert_int_equal(model.gaps.count, 0);
    assert_int_equal(model.threads.at[0].usage.value[USAGE_CPU_NS], 90 * MS);
}

static void sum_sample(void *context, const struct tally *sample, uint64_t)
{
    *(uint64_t *)context += sample->weight * model.threads.at[sample->thread].tid;
}

static void filters_hold_for_tallies_and_timeline_alike(void **)
{
    static const struct {
        struct filter filter;
        uint64_t sum; /* of each sample's tid */
    } cases[] = {
        {{0}, 4 * 10 + 2 * 200},
        {{.tids = "7, 200"}, 2 * 200},
        {{.comms = "oth*"}, 2 * 200},
        {{.comms = "app"}, 4 * 10 + 2 * 200},
        {{.pids = "2"}, 0},
        {{.symbols = "app+0x2"}, 2 * 200},
        {{.modules = "libc.so.6"}, 0},
        {{.events = "cycles"}, 0},
        {{.from = 3 * MS, .until = 6 * MS}, 2 * 10 + 200},
    };
    struct format_thread other = check_thread(200, 2);

    strcpy(other.name, "other");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint64_t replayed = 0, tallied = 0;
        check_begin(built, check_thread(10, 4));
        add_samples(built, 4);
        builder_thread(built, other, nullptr, 0);
        builder_sample(built, BUILT_CPU, MS, 1, BUILT_FRAMES(APP(2), APP(3)));
        builder_sample(built, BUILT_CPU, MS, 6, nullptr, 0);
        builder_load(built, 1, &cases[i].filter, &model);
        timeline_visit(&model,
                       &(struct timeline_visitor){.sample = sum_sample, .context = &replayed});
        VEC_EACH (tally, &model.tallies)
            sum_sample(&tallied, tally, 0);
        assert_int_equal(tallied, cases[i].sum * MS);
        assert_int_equal(replayed, tallied);
        model_free(&model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(stacks_merge_by_content_across_processes, release),
        cmocka_unit_test_teardown(recursion_counts_once_in_total, release),
        cmocka_unit_test_teardown(shim_shows_only_as_a_leaf_and_cuts_are_marked, release),
        cmocka_unit_test_teardown(hidden_kernel_time_goes_to_its_caller, release),
        cmocka_unit_test_teardown(each_kind_of_unsampled_time_has_its_row, release),
        cmocka_unit_test_teardown(noise_is_no_row_even_over_many_short_threads, release),
        cmocka_unit_test_teardown(a_real_shortfall_is_a_row, release),
        cmocka_unit_test_teardown(out_of_date_totals_are_not_unseen_threads, release),
        cmocka_unit_test(filters_hold_for_tallies_and_timeline_alike),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
