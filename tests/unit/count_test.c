/* Counter values: scaling, parts, fallbacks, and never a false 0. */
#include "report/model/count.h"
#include "tests/unit/report_checks.h"

static struct builder built;
static struct model model;

/* Loads one thread with 7 minor faults and these cells, and returns its count of the event. */
static struct count load(struct format_event event, size_t parts, uint16_t flags,
                         const struct format_cell *cells)
{
    static const char *const pmus[] = {"cpu_core", "cpu_atom"};
    struct format_thread thread = check_thread(1, 1);

    model_free(&model);
    builder_begin(&built, 1, "app");
    for (size_t i = 0; i < parts; i++, event.cell++)
        builder_event(&built, event, "event", parts > 1 ? pmus[i] : "");
    thread.flags = flags;
    thread.usage.value[USAGE_MINOR_FAULTS] = 7;
    builder_thread(&built, thread, cells, cells ? parts : 0);
    built.header.usage.value[USAGE_MINOR_FAULTS] += 3;
    builder_load(&built, 1, nullptr, &model);
    return count_thread(&model, model.counters.at, model.threads.at);
}

static void one_cell(void **)
{
    static const struct {
        struct format_cell cell;
        uint32_t usage;
        uint16_t flags;
        uint32_t cause;
        uint64_t value;
    } cases[] = {
        {{100, 40, 10, 0, 0}, 0, THREAD_FINAL, CAUSE_NONE, 400},
        {{1ULL << 60, 1ULL << 41, 1ULL << 40, 0, 0}, 0, THREAD_FINAL, CAUSE_NONE, 1ULL << 61},
        {{0, 40, 0, 0, 0}, 0, THREAD_FINAL, CAUSE_PMU_BUSY, 0},
        {{0}, 0, 0, CAUSE_UNREADABLE, 0},
        {{.cause = CAUSE_CLOSED}, 0, THREAD_FINAL, CAUSE_CLOSED, 0},
        {{.cause = CAUSE_CLOSED}, USAGE_BIT(USAGE_MINOR_FAULTS), THREAD_FINAL, CAUSE_NONE, 7},
        {{.cause = CAUSE_CLOSED},
         USAGE_BIT(USAGE_MINOR_FAULTS),
         THREAD_CPU_ONLY,
         CAUSE_UNREADABLE,
         0},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct count count =
            load((struct format_event){.usage = cases[i].usage}, 1, cases[i].flags, &cases[i].cell);
        assert_int_equal(count.counted, cases[i].cause == CAUSE_NONE);
        assert_int_equal(count.cause, cases[i].cause);
        assert_int_equal(count.value, cases[i].value);
    }
}

static void total_has_the_unseen_threads(void **)
{
    load((struct format_event){.cell = EVENT_NO_CELL, .usage = USAGE_BIT(USAGE_MINOR_FAULTS)}, 1,
         THREAD_CPU_ONLY, nullptr);
    assert_int_equal(count_total(&model, model.counters.at).value, 10);
}

static void hybrid_parts_share_the_time(void **)
{
    const struct format_cell cells[] = {{300, 100, 30, 0, CELL_NARROWED},
                                        {100, 100, 20, 0, CELL_NARROWED}};
    struct count whole = load((struct format_event){}, 2, THREAD_FINAL, cells);
    struct count part = count_total(&model, &model.counters.at[2]);
    char label[COUNT_LABEL_SIZE];

    assert_int_equal(whole.value, 800);
    assert_float_equal(count_running_share(&whole), 0.5, 1e-6);
    assert_string_equal(count_label(model.counters.at, &whole, label), "event:u");
    assert_int_equal(part.value, 200);
    assert_string_equal(count_label(&model.counters.at[2], &part, label), "cpu_atom/event/u");
}

static void machine_parts_are_scaled_apart(void **)
{
    const struct format_cell cells[] = {{10, 100, 100, 0, 0}, {10, 100, 50, 0, 0}};

    load((struct format_event){.flags = EVENT_MACHINE}, 2, THREAD_FINAL | THREAD_MACHINE, cells);
    assert_int_equal(count_total(&model, model.counters.at).value, 30);
    check_holds(check_render(&model, "text", nullptr), "event: 30, machine-wide");
}

static void not_counted_is_null_with_its_reason(void **)
{
    load((struct format_event){.cell = EVENT_NO_CELL, .cause = CAUSE_NO_PMU}, 1, THREAD_FINAL,
         nullptr);
    check_holds(check_render(&model, "json", nullptr),
                "\"event\": {\"value\": null, \"reason\": \"this machine exposes no PMU");
    check_holds(check_render(&model, "text", nullptr),
                "event: not counted: this machine exposes no PMU");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_cell),
        cmocka_unit_test(total_has_the_unseen_threads),
        cmocka_unit_test(hybrid_parts_share_the_time),
        cmocka_unit_test(machine_parts_are_scaled_apart),
        cmocka_unit_test(not_counted_is_null_with_its_reason),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
