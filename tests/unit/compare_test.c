/* The rules of diff, on runs with exact numbers. */
#include <math.h>
#include <string.h>

#include "report/model/regression.h"
#include "tests/unit/report_checks.h"

enum { MAIN = 0x10, FIRST = 0x20, SECOND = 0x30 };

/* main calls two functions, for so many samples of period milliseconds each. */
struct plan {
    unsigned first, second, period;
    const char *second_name; /* by default "second"; "" for none */
    uint64_t faults, switches;
    uint8_t build;
};

static struct model models[SIDES];
static struct comparison comparison;

static void name_functions(struct model *model, const char *second)
{
    const char *names[] = {[MAIN >> 4] = "main", [FIRST >> 4] = "first", [SECOND >> 4] = second};

    VEC_EACH (location, &model->locations) {
        struct function *function =
            &model->functions.at[model->frames.at[location->first_frame].function];
        if (location->module != MODEL_MODULE_MARKS && *names[location->address >> 4]) {
            function->name = names[location->address >> 4];
            function->kind = FUNCTION_NAMED;
        }
    }
}

static void add_counter(struct builder *builder, uint16_t index, const char *name, unsigned field)
{
    builder_event(builder,
                  (struct format_event){.index = index,
                                        .cell = EVENT_NO_CELL,
                                        .flags = EVENT_DEFAULT,
                                        .usage = USAGE_BIT(field)},
                  name, "");
}

static void make_run(struct model *model, struct plan plan)
{
    uint64_t period = plan.period ? plan.period : 1;
    struct format_thread thread = check_thread(1, (plan.first + plan.second) * period);
    struct builder builder;

    thread.usage.value[USAGE_MINOR_FAULTS] = plan.faults;
    thread.usage.value[USAGE_FORCED_SWITCHES] = plan.switches;
    builder_begin(&builder, 1, "app");
    add_counter(&builder, 0, "page-faults", USAGE_MINOR_FAULTS);
    add_counter(&builder, 1, "context-switches", USAGE_FORCED_SWITCHES);
    builder_chunk(&builder, 1);
    builder_thread(&builder, thread, nullptr, 0);
    for (unsigned i = 0; i < plan.first + plan.second; i++)
        builder_sample(
            &builder, BUILT_CPU, period * MS, 0,
            BUILT_FRAMES({BUILT_APP, MAIN}, {BUILT_APP, i < plan.first ? FIRST : SECOND}));
    builder_load(&builder, 1, nullptr, model);
    name_functions(model, plan.second_name ? plan.second_name : "second");
    VEC_EACH (module, &model->modules) {
        module->id.file_size = plan.build;
        module->named = true;
    }
}

static int release(void **)
{
    comparison_free(&comparison);
    comparison = (struct comparison){};
    for (enum side side = BEFORE; side < SIDES; side++) {
        model_free(&models[side]);
        models[side] = (struct model){};
    }
    return 0;
}

static void compare(struct plan before, struct plan after)
{
    release(nullptr);
    make_run(&models[BEFORE], before);
    make_run(&models[AFTER], after);
    comparison_build(&comparison, &models[BEFORE], &models[AFTER]);
}

static struct change total_of(const char *name)
{
    for (size_t i = 0; i < comparison.functions.count; i++)
        if (strcmp(comparison.functions.at[i].name, name) == 0)
            return comparison_function(&comparison, i, 0, true);
    fail_msg("no function %s", name);
    return (struct change){};
}

/* Returns what fails at 20%, each followed by a space. */
static const char *failures(struct plan before, struct plan after)
{
    static char text[256];
    size_t size = 0;

    compare(before, after);

    struct regressions found = regressions_find(&comparison, 20);
    *text = '\0';
    VEC_EACH (one, &found)
        size += (size_t)snprintf(text + size, sizeof text - size, "%s ",
                                 one->function ? one->function : one->measure);
    free(found.at);
    return text;
}

#define PLAN(...) ((struct plan){__VA_ARGS__})
#define SAMPLES(a, b) PLAN(.first = (a), .second = (b))

static void an_unchanged_function_stays_unchanged_when_another_doubles(void **)
{
    compare(SAMPLES(800, 200), SAMPLES(800, 400));

    struct change first = total_of("first"), second = total_of("second");
    assert_int_equal(first.value[BEFORE], 800 * MS);
    assert_int_equal(first.value[AFTER], 800 * MS);
    assert_int_equal(llround(first.noise), 120 * MS);
    assert_int_equal(change_difference(&second), 200 * MS);
    assert_true(change_is_real(&second));
    assert_int_equal(total_of("main").value[AFTER], 1200 * MS);
}

static void noise_follows_the_sampling_rate(void **)
{
    assert_string_equal(failures(SAMPLES(0, 100), SAMPLES(0, 200)), "cpu second main ");
    assert_string_equal(failures(SAMPLES(0, 100), PLAN(.second = 4, .period = 50)), "");
}

static void failing_needs_the_limit_the_noise_and_some_size(void **)
{
    assert_string_equal(failures(SAMPLES(9000, 1000), SAMPLES(9000, 1300)), "second ");
    assert_string_equal(failures(SAMPLES(9000, 1000), SAMPLES(9000, 1190)), "");
    assert_string_equal(failures(SAMPLES(90, 10), SAMPLES(90, 20)), "");
    assert_string_equal(failures(SAMPLES(9990, 10), SAMPLES(9990, 90)), "");
    assert_string_equal(failures(SAMPLES(1000, 1000), SAMPLES(100, 100)), "");
}

static void a_renamed_function_is_no_regression(void **)
{
    assert_string_equal(
        failures(SAMPLES(500, 500), PLAN(.first = 500, .second = 500, .second_name = "renamed")),
        "");
}

static void counters_fail_too_but_not_the_schedulers(void **)
{
    assert_string_equal(failures(PLAN(.first = 9, .faults = 1000, .switches = 100),
                                 PLAN(.first = 9, .faults = 2000, .switches = 900)),
                        "page-faults ");
    assert_string_equal(failures(PLAN(.first = 9, .faults = 3), PLAN(.first = 9, .faults = 9)), "");
}

static void clones_match_their_function(void **)
{
    static const char *const clones[] = {"second.constprop.0", "second.isra.0.cold", "second.cold",
                                         "second [clone .part.3]", "second.llvm.1234"};

    for (size_t i = 0; i < COUNT_OF(clones); i++) {
        compare(SAMPLES(0, 5), PLAN(.second = 7, .second_name = clones[i]));
        assert_int_equal(total_of("second").value[AFTER], 7 * MS);
    }
    compare(SAMPLES(0, 5), PLAN(.second = 7, .second_name = "second.coldStart"));
    assert_int_equal(total_of("second").value[AFTER], 0);
}

static void addresses_match_only_within_one_build(void **)
{
    compare(PLAN(.second = 5, .second_name = ""), PLAN(.second = 7, .second_name = ""));
    assert_int_equal(total_of("app+0x30").value[BEFORE], 5 * MS);
    compare(PLAN(.second = 5, .second_name = ""), PLAN(.second = 7, .second_name = "", .build = 1));
    assert_int_equal(total_of("[unnamed code in the program]").value[BEFORE], 5 * MS);
    assert_int_equal(total_of("[unnamed code in the program]").value[AFTER], 7 * MS);
}

static void recursion_counts_once(void **)
{
    compare(PLAN(.second = 5, .second_name = "main"), SAMPLES(0, 7));
    assert_int_equal(total_of("main").value[BEFORE], 5 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_function_stays_unchanged_when_another_doubles),
        cmocka_unit_test(noise_follows_the_sampling_rate),
        cmocka_unit_test(failing_needs_the_limit_the_noise_and_some_size),
        cmocka_unit_test(a_renamed_function_is_no_regression),
        cmocka_unit_test(counters_fail_too_but_not_the_schedulers),
        cmocka_unit_test(clones_match_their_function),
        cmocka_unit_test(addresses_match_only_within_one_build),
        cmocka_unit_test(recursion_counts_once),
    };

    return cmocka_run_group_tests(tests, nullptr, release);
}
