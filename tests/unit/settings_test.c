/* Settings as people write them: the right value, or a message that names the cause. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "config/assign.h"
#include "config/load.h"
#include "config/run_name.h"
#include "tests/unit/problem_log.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

static struct settings settings;

/* Loads an INI text, which may be nullptr, and up to two variables, for the program /bin/cc1. */
static int load_bytes(const char *ini, size_t size, const char *first, const char *second)
{
    char path[] = "/tmp/pmushim-settings-XXXXXX";
    char config[64] = "PMUSHIM_CONFIG=";
    const char *envp[] = {config, "HOME=/home/me", "PMUSHIM_STATE=x", first, second, nullptr};

    if (ini) {
        int file = mkstemp(path);
        assert_int_equal(write(file, ini, size), size);
        close(file);
        snprintf(config, sizeof config, "PMUSHIM_CONFIG=%s", path);
    }
    memset(&settings, 0, sizeof settings);
    int mistakes = settings_load(&settings, (char *const *)envp, "/bin/cc1", problem_log_start());
    if (ini)
        unlink(path);
    return mistakes;
}

static int load(const char *ini, const char *first, const char *second)
{
    return load_bytes(ini, ini ? strlen(ini) : 0, first, second);
}

static void defaults(void **)
{
    assert_int_equal(load(nullptr, "PMUSHIM_FREQ=", nullptr), 0);
    assert_int_equal(settings.frequency, 997);
    assert_int_equal(settings.max_stack, 4096);
    assert_int_equal(settings.max_size, 1 << 30);
    assert_string_equal(settings.output, "pmushim.data");
    assert_string_equal(settings.sample, "cpu");
    assert_false(settings.rate_given || settings.period || settings.quiet);
}

static void one_file_saved_in_many_ways(void **)
{
    static const char *const files[] = {
        "freq=99\nevents=cycles:u,cs\ncall-graph=fp",
        "[pmushim]\r\nfreq = 99\r\nevents = cycles:u,cs\r\ncall-graph = fp\r\n",
        "freq = 99\revents = cycles:u,cs\rcall-graph = fp\r",
        "\xef\xbb\xbf[ PMUshim ]\nFREQ = 99 Hz\nEvents = cycles:u,cs\nCall_Graph = FP\n",
        "freq = \"99\"\nevents = 'cycles:u,cs'\ncall-graph = \xe2\x80\x9c"
        "fp\xe2\x80\x9d\n",
        "# a\n; b\nfreq = 99 # c\nevents = \"cycles:u,cs\" ; it's d\ncall-graph = fp\t# e\n",
        "[pmushim] # a\n  freq\xc2\xa0=\xc2\xa0"
        "99\n  events = cycles:u,cs\n  call-graph: fp\n",
        "freq = 99\nevents = cycles:u,\n# why\ncs\ncall-graph = dwarf,8192\n"
        "[program:cc[12]]\ncall-graph = fp",
        "events =\n    cycles:u\n    cs\nfreq = 99\ncall-graph = fp\n",
        "PMUSHIM_FREQ=99\nPMUSHIM_EVENTS=cycles:u,\\\n  cs\nPMUSHIM_CALL_GRAPH=fp\n",
        "[program:/bin/*]\nfreq = 99\n[program:ld]\nfreq = 5\n"
        "[pmushim]\nfreq = 1\nevents = cycles:u,cs\ncall-graph = fp\n",
    };

    for (size_t i = 0; i < COUNT(files); i++) {
        load(files[i], nullptr, nullptr);
        assert_string_equal(problem_log, "");
        assert_int_equal(settings.frequency, 99);
        assert_string_equal(settings.events, "cycles:u,cs");
        assert_int_equal(settings.call_graph, CALL_GRAPH_FP);
    }
}

static void long_lines_are_whole(void **)
{
    static char ini[3 * SETTINGS_LIST_MAX];

    snprintf(ini, sizeof ini, "#%05000d\nevents = %08000d\nfreq = 5\n", 1, 7);
    assert_int_equal(load(ini, nullptr, nullptr), 0);
    assert_int_equal(strlen(settings.events), 8000);
    assert_int_equal(settings.frequency, 5);
    snprintf(ini, sizeof ini, "events = %09000d\n", 7);
    assert_int_equal(load(ini, nullptr, nullptr), 1);
    assert_holds(problem_log, "is too long; the limit is 8191 bytes");
}

static void values_with_units(void **)
{
    static const char *const cases[][2] = {
        {"PMUSHIM_FREQ=1k", "1000"},
        {"PMUSHIM_FREQ= 2.5 kHz\r", "2500"},
        {"PMUSHIM_FREQ=010", "10"},
        {"PMUSHIM_PERIOD=1e6", "1000000"},
        {"PMUSHIM_PERIOD=2M", "2000000"},
        {"PMUSHIM_PERIOD=0.01s", "10ms"},
        {"PMUSHIM_PERIOD=0x100", "256"},
        {"PMUSHIM_INTERVAL=250", "250ms"},
        {"PMUSHIM_INTERVAL=120 s", "2min"},
        {"PMUSHIM_MAX_SIZE=64mb", "64M"},
        {"PMUSHIM_MAX_SIZE=1.5GiB", "1536M"},
        {"PMUSHIM_QUIET=\"True\"", "yes"},
        {"PMUSHIM_OUTPUT=~/a #1", "/home/me/a #1"},
    };
    char scratch[32];

    for (size_t i = 0; i < COUNT(cases); i++) {
        struct span variable = span_of(cases[i][0]);
        enum setting_id id = setting_find(span_cut(&variable, "="));
        assert_int_equal(load(nullptr, cases[i][0], nullptr), 0);
        assert_string_equal(setting_text(&settings, id, scratch), cases[i][1]);
    }
}

static void mistakes_name_their_place_and_keep_the_value(void **)
{
    static const char *const cases[][3] = {
        {nullptr, "PMUSHIM_FREQ=1,000", "PMUSHIM_FREQ: \"1,000\" has a separator"},
        {nullptr, "PMUSHIM_FREQ=1.000", "has a point that could be misread"},
        {nullptr, "PMUSHIM_FREQ=10ms", "is not a rate"},
        {nullptr, "PMUSHIM_FREQ=-5", "is not a rate"},
        {nullptr, "PMUSHIM_FREQ=0", "out of range; write a value from 1 to 100000"},
        {nullptr, "PMUSHIM_FREQ=99999999999999999999999", "out of range"},
        {nullptr, "PMUSHIM_PERIOD=1m", "is not a period"},
        {nullptr, "PMUSHIM_SOURCE=timr", "(did you mean \"timer\"?)"},
        {nullptr, "PMUSHIM_RUN=../x", "cannot be a name"},
        {nullptr, "PMUSHIM_QUIET=maybe", "neither yes nor no"},
        {nullptr, "PMUSHIM_FREQUENCY=5",
         "PMUSHIM_FREQUENCY: unknown variable (did you mean PMUSHIM_FREQ?)"},
        {nullptr, "pmushim_freq=5", "(did you mean PMUSHIM_FREQ?)"},
        {nullptr, "PMUSHIM_CONFIG=/nonexistent/a.ini", "does not exist"},
        {"\r\n\r\nferq = 5", nullptr, ":3: unknown setting \"ferq\" (did you mean \"freq\"?)"},
        {"freq 5", nullptr, ":1: cannot read \"freq 5\""},
        {"freq = 5;x", nullptr, ":1: freq: \"5;x\" is not a rate"},
        {"freq =", nullptr, "is empty"},
        {"output = \"a\nquiet = 1", nullptr, "has unmatched quotes"},
        {"output = $HOME/a", nullptr, "is not expanded"},
        {"output = a\n  b", nullptr, ":2: cannot read \"b\""},
        {"events = a\nevents = b", nullptr, ":2: the section already sets \"events\""},
        {"[progam:x]\nfreq = 5", nullptr, ":1: unknown section"},
        {"[program:other]\nfreq = x", nullptr, ":2: freq: \"x\""},
        {"[metrics]\nfreq = 5", nullptr, ":2: misplaced setting"},
    };

    for (size_t i = 0; i < COUNT(cases); i++) {
        int mistakes = load(cases[i][0], cases[i][1], nullptr);
        assert_holds(problem_log, cases[i][2]);
        assert_int_equal(mistakes, 1);
        assert_int_equal(settings.frequency, 997);
    }
    assert_int_equal(load_bytes("\xff\xfe"
                                "f\0r\0",
                                6, nullptr, nullptr),
                     1);
    assert_holds(problem_log, "save it as UTF-8");
}

static void later_layers_win(void **)
{
    assert_int_equal(
        load("period = 10ms\nall-user = yes\nrun = a", "PMUSHIM_FREQ=50", "PMUSHIM_ALL_KERNEL=1"),
        0);
    assert_true(settings.frequency == 50 && !settings.period && !settings.period_is_time);
    assert_true(settings.rate_given && settings.all_kernel && !settings.all_user);
    assert_string_equal(settings.run, "a");
    assert_int_equal(load(nullptr, "PMUSHIM_FREQ=50", "PMUSHIM_PERIOD=7"), 1);
    assert_holds(problem_log, "cannot hold together with freq");
}

static void note(void *context, const char *key, const char *value)
{
    fprintf(context, "%s %s\n", key, value);
}

static void a_profile_learns_what_was_set(void **)
{
    char text[256] = "";
    FILE *out = fmemopen(text, sizeof text, "w");

    assert_int_equal(
        load("[metrics]\nper = cs /\n  faults\nb = \"1 + cs\"", "PMUSHIM_FREQ=1k", nullptr), 0);
    settings_describe(&settings, note, out);
    fclose(out);
    assert_holds(text, "\nsetting freq=1000\nmetric per=cs / faults\nmetric b=1 + cs\n");
}

static void run_names(void **)
{
    char name[SETTINGS_RUN_MAX];

    run_name_make(name, sizeof name, 1709251199000000000, "/usr/bin/g++ \n$x", 0xbeef);
    assert_string_equal(name, "20240229-235959-g++x-0000beef");
    run_name_make(name, sizeof name, 4107542400000000000, "", 1);
    assert_string_equal(name, "21000301-000000-00000001");
    run_name_make(name, 5, 0, "a", 1);
    assert_string_equal(name, "1970");
}

static const char *text_of(const char *path)
{
    static char text[32768];
    FILE *file = fopen(path, "r");

    assert_non_null(file);
    /* NOLINTNEXTLINE(*Stream): cmocka's assertions do not return on failure. */
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void assert_has_line(const char *path, const char *line)
{
    if (!strstr(text_of(path), line))
        fail_msg("%s needs:%s", path, line);
}

static void the_manual_and_the_sample_follow_the_table(void **)
{
    char line[512];

    for (const struct setting *row = setting_table; row < setting_table + SETTING_IDS; row++) {
        char value[64] = "yes, no";
        if (row->argument)
            snprintf(value, sizeof value, "%s", row->argument);
        for (char *bar; (bar = strchr(value, '|'));)
            *bar = ' ';
        snprintf(line, sizeof line, "\n| `%s` | `%s` | `%s` | %s | %s |\n", row->key, row->variable,
                 value, row->initial ? row->initial : "", row->help);
        assert_has_line("docs/settings.md", line);
        snprintf(line, sizeof line, "\n# %s\n;%s =%s%s\n", row->help, row->key,
                 row->initial ? " " : "", row->initial ? row->initial : "");
        if (row != &setting_table[SETTING_CONFIG])
            assert_has_line("config/pmushim.ini", line);
    }
    size_t rows = 0;
    for (const char *at = text_of("docs/settings.md"); (at = strstr(at + 1, "` | `PMUSHIM_"));)
        rows++;
    assert_int_equal(rows, SETTING_IDS);
    assert_int_equal(load(text_of("config/pmushim.ini"), nullptr, nullptr), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults),
        cmocka_unit_test(one_file_saved_in_many_ways),
        cmocka_unit_test(long_lines_are_whole),
        cmocka_unit_test(values_with_units),
        cmocka_unit_test(mistakes_name_their_place_and_keep_the_value),
        cmocka_unit_test(later_layers_win),
        cmocka_unit_test(a_profile_learns_what_was_set),
        cmocka_unit_test(run_names),
        cmocka_unit_test(the_manual_and_the_sample_follow_the_table),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
