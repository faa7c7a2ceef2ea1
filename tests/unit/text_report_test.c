/* The text report, and names that try to be more than text. */
#include <jansson.h>
#include <string.h>

#include "report/util/text.h"
#include "tests/unit/report_checks.h"

static struct builder built[40];
static struct model model;

static int release(void **)
{
    model_free(&model);
    return 0;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void begin_counting(struct builder *builder, uint32_t pid, const char *command)
{
    builder_begin(builder, pid, command);
    builder_event(builder,
                  (struct format_event){
                      .cell = EVENT_NO_CELL, .flags = EVENT_TIME, .usage = USAGE_BIT(USAGE_CPU_NS)},
                  "task-clock", "");
}

static void plain_text_escapes_only_what_it_must(void **)
{
    static const char *const cases[][2] = {
        {"caf\xc3\xa9 \xe6\x97\xa5", "caf\xc3\xa9 \xe6\x97\xa5"},
        {"a\033[2Jb\n", "a\\x1b[2Jb\\x0a"},
        {"a;b", "a\\x3bb"},
        {"cut \xe6\x97", "cut \\xe6\\x97"},
        {"\xc2\x9b\xc0\xaf\xed\xa0\x80", "\\xc2\\x9b\\xc0\\xaf\\xed\\xa0\\x80"},
        {"\xf4\x90\x80\x80\xe2\x80\xae\xe2\x80\xac",
         "\\xf4\\x90\\x80\\x80\\xe2\\x80\\xae\\xe2\\x80\\xac"},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *plain = text_plain(cases[i][0], ";");
        assert_string_equal(plain, cases[i][1]);
        free(plain);
    }
    assert_int_equal(text_width("\xe6\x97\xa5x"), 3);
}

static void hostile_names_stay_text(void **)
{
    struct format_thread thread = check_thread(1, 1);

    memcpy(thread.name, "\033]0;\"\\\n\xff</script", sizeof thread.name);
    begin_counting(built, 1, "\033[31m");
    builder_info(built, INFO_PROBLEM, "\033[2J");
    builder_module(built, (struct format_module){.id = 9}, "/nonexistent/a;b\n\033\xfe");
    builder_thread(built, thread, nullptr, 0);
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES({9, 1}));
    builder_load(built, 1, nullptr, &model);

    assert_string_equal(check_render(&model, "folded", nullptr),
                        "a\\x3bb\\x0a\\x1b\\xfe+0x1 1000\n");
    assert_null(strpbrk(check_render(&model, "text", nullptr), "\033\xfe\xff"));

    const char *name = nullptr;
    json_t *json = json_loads(check_render(&model, "json", nullptr), 0, nullptr);
    assert_int_equal(json_unpack(json, "{s[{s[{ss}]}]}", "processes", "threads", "name", &name), 0);
    assert_string_equal(name, "\033]0;\"\\\n\\xff</script");
    json_decref(json);
}

static void ten_thousand_threads_fit_a_screen(void **)
{
    begin_counting(built, 1, "app");
    for (uint32_t i = 1; i <= 10000; i++) {
        builder_thread(built, check_thread(i, i == 5000 ? 1001 : 1), nullptr, 0);
        builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, i}));
    }
    builder_load(built, 1, nullptr, &model);

    const char *text = check_render(
        &model, "text", &(struct render_options){.sort = {KEY_SYM}, .keys = KEY_SYM, .limit = 20});
    assert_in_range(occurrences(text, "\n"), 30, 50);
    check_holds(text, "worker      5000     1.001 s\n");
    check_holds(text, "9,990 more           9.990 s\n");
    check_holds(text, "Total               11.000 s\n");
}

static void processes_merge_by_command_and_problems_show_once(void **)
{
    for (uint32_t i = 0; i < COUNT_OF(built); i++) {
        begin_counting(&built[i], i + 1, i ? "cc1" : "make");
        builder_info(&built[i], INFO_PROBLEM, "PMUSHIM_FREQ: wrong");
        builder_thread(&built[i], check_thread(i + 1, 10), nullptr, 0);
    }
    built[3].header.ending = ENDING_NONE;
    built[4].header.drops[DROP_DISK_FULL] = 12;
    builder_load(built, COUNT_OF(built), nullptr, &model);

    const char *text = check_render(&model, "text", nullptr);
    check_holds(text, "\ncc1           39    390.0 ms\n");
    check_holds(text, "cc1 (pid 4) did not finish");
    check_holds(text, "12 lost: the disk was full");
    assert_int_equal(occurrences(text, "PMUSHIM_FREQ: wrong"), 1);
}

static void trees_are_drawn_as_perf_draws_them(void **)
{
    struct render_options options = {
        .sort = {KEY_SYM}, .keys = KEY_SYM, .columns = COLUMNS_CHILDREN, .graph = {.shown = true}};

    check_begin(built, check_thread(1, 4));
    builder_sample(built, BUILT_CPU, 3 * MS, 0,
                   BUILT_FRAMES({BUILT_APP, 1}, {BUILT_APP, 2}, {BUILT_APP, 4}));
    builder_sample(built, BUILT_CPU, MS, 1, BUILT_FRAMES({BUILT_APP, 3}, {BUILT_APP, 4}));
    builder_load(built, 1, nullptr, &model);

    const char *down = "            ---app+0x1\n"
                       "               |\n"
                       "               |--75.00%--app+0x2\n"
                       "               |          app+0x4\n"
                       "               |\n"
                       "                --25.00%--app+0x3\n"
                       "                          app+0x4\n";
    check_holds(check_render(&model, "text", &options), down);
    options.columns = COLUMNS_SELF;
    check_holds(check_render(&model, "text", &options), down);
    options.graph = (struct graph_style){.shown = true, .callee_first = true, .threshold = 30};
    check_holds(check_render(&model, "text", &options), "            ---app+0x4\n"
                                                        "               |\n"
                                                        "                --75.00%--app+0x2\n"
                                                        "                          app+0x1\n\n");
}

static void events_stand_side_by_side(void **)
{
    check_begin(built, check_thread(1, 4));
    builder_event(built, (struct format_event){.index = 1, .flags = EVENT_SAMPLED}, "faults", "");
    builder_sample(built, BUILT_CPU, 3 * MS, 0, BUILT_FRAMES({BUILT_APP, 1}));
    builder_sample(built, BUILT_CPU, MS, 0, BUILT_FRAMES({BUILT_APP, 2}));
    builder_sample(built, 1, 5000, 2, nullptr, 0);
    builder_load(built, 1, nullptr, &model);
    check_holds(check_render(&model, "text", nullptr),
                "  25.00%  25.00%      1.0 ms 100.00% 100.00%       5,000  app     app+0x2\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_text_escapes_only_what_it_must),
        cmocka_unit_test_teardown(hostile_names_stay_text, release),
        cmocka_unit_test_teardown(ten_thousand_threads_fit_a_screen, release),
        cmocka_unit_test_teardown(processes_merge_by_command_and_problems_show_once, release),
        cmocka_unit_test_teardown(trees_are_drawn_as_perf_draws_them, release),
        cmocka_unit_test_teardown(events_stand_side_by_side, release),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
