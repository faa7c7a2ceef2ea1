/* What stat prints for counters that need a PMU: multiplexing, hybrid parts and their metrics. */
#include "report/render/stat_sheet.h"
#include "tests/unit/report_checks.h"

static struct stat_sheet sheet;

/* Adds a run of a hybrid machine, on which cycles ran for half of the time. */
static void add_run(uint64_t instructions, uint64_t elapsed)
{
    static struct builder built;
    const struct format_cell cells[] = {
        {.value = 300, .enabled = 1000, .running = 400},
        {.value = 200, .enabled = 1000, .running = 100},
        {.value = instructions, .enabled = 1000, .running = 1000},
    };
    struct model model;

    builder_begin(&built, 1, "app");
    builder_event(&built, (struct format_event){.cell = 0, .scale = 1}, "cycles", "cpu_core");
    builder_event(&built, (struct format_event){.cell = 1, .scale = 1}, "cycles", "cpu_atom");
    builder_event(&built, (struct format_event){.cell = 2, .scale = 1}, "instructions", "");
    builder_thread(&built, check_thread(1, 1), cells, 3);
    builder_load(&built, 1, nullptr, &model);
    stat_sheet_add(&sheet, &model, elapsed);
    model_free(&model);
}

static const char *printed(const char *separator)
{
    static char text[2048];
    FILE *out = fmemopen(text, sizeof text, "w");

    stat_sheet_print(&sheet, &(struct stat_style){out, "app", separator, false, "", ""}, true,
                     true);
    fclose(out);
    return text;
}

static int clear(void **)
{
    stat_sheet_free(&sheet);
    sheet = (struct stat_sheet){};
    return 0;
}

static void parts_are_summed_scaled_and_shown_apart(void **)
{
    add_run(2500, 1000);
    assert_string_equal(printed(","), "1000,,cycles,500,50.00,,\n"
                                      "600,,cpu_core/cycles/,500,50.00,,\n"
                                      "400,,cpu_atom/cycles/,500,50.00,,\n"
                                      "2500,,instructions,1000,100.00,2.500,insn per cycle\n");
    check_holds(printed(nullptr), "(50.00%)\n");
}

static void repeats_give_the_mean_and_its_error(void **)
{
    add_run(900, 1000);
    add_run(1100, 1000);
    check_holds(printed(";"), "\n1000;;instructions;10.00%;");
    check_holds(printed(nullptr), "'app' (2 runs)");
}

static void an_interval_shows_what_it_added(void **)
{
    sheet.intervals = true;
    add_run(900, 1000000000);
    add_run(1100, 2000000000);
    check_holds(printed(","), "\n2.000000000,200,,instructions,");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(parts_are_summed_scaled_and_shown_apart, clear),
        cmocka_unit_test_teardown(repeats_give_the_mean_and_its_error, clear),
        cmocka_unit_test_teardown(an_interval_shows_what_it_added, clear),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
