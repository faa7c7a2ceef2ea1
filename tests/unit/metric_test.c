/* Expressions, the metrics that counts allow, and the events that a metric adds. */
#include <math.h>
#include <stdio.h>

#include "config/events/event.h"
#include "config/load.h"
#include "config/metric.h"
#include "tests/unit/problem_log.h"

/* Returns "label=value@beside " for each metric. */
static const char *compute(const char *formulas, const struct metric_count *counts)
{
    static char text[512];
    struct metric_value values[16];
    size_t count = 0;
    int used = 0;

    while (counts[count].name)
        count++;
    count = metrics_compute(formulas, counts, count, values, 16);
    text[0] = '\0';
    for (size_t i = 0; i < count; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "%.*s=%g@%zu ",
                         SPAN_ALL(values[i].metric.label), values[i].value, values[i].beside);
    return text;
}

#define COUNTS(...) ((struct metric_count[]){__VA_ARGS__, {nullptr, 0}})

static void built_in_metrics_follow_aliases(void **)
{
    assert_string_equal(compute("", COUNTS({"task-clock", 100}, {"cpu-cycles", 300},
                                           {"instructions", 600}, {"duration_time", 200})),
                        "CPUs utilized=0.5@0 GHz=3@1 insn per cycle=2@2 cycles per insn=0.5@1 ");
    assert_string_equal(compute("", COUNTS({"l1d-loads", 200}, {"L1-dcache-misses", 5})),
                        "% of all L1-dcache loads=2.5@1 ");
}

static void modes_never_mix(void **)
{
    assert_string_equal(compute("", COUNTS({"branches:k", 10}, {"branch-misses:u", 1})), "");
    assert_string_equal(compute("", COUNTS({"branches:k", 10}, {"branches:u", 50},
                                           {"branch-misses:upp", 1}, {"branch-misses:k", 1})),
                        "% of all branches=2@2 % of all branches=10@3 ");
    assert_string_equal(compute("k=cs:k / (cs:u + cs:k)", COUNTS({"cs:u", 3}, {"cs:k", 1})),
                        "k=0.25@1 ");
}

static void what_is_missing_gives_no_metric(void **)
{
    assert_string_equal(compute("", COUNTS({"branches", NAN}, {"branch-misses", 1})), "");
    assert_string_equal(compute("", COUNTS({"branches", 0}, {"branch-misses", 1})), "");
}

static void formulas_have_the_usual_precedence(void **)
{
    assert_string_equal(
        compute("a = 1e1 + page-faults - 2 * -{cpu/event=1,umask=2/} / 4 - 1",
                COUNTS({"faults", 7}, {"cpu/event=1,umask=2/:u", 1}, {"cpu/event=1,umask=2/", 6})),
        "a=19@0 ");
}

static const struct event_list *list_for(const char *metrics, const char *formulas)
{
    static struct settings settings;
    static struct event_list list;
    const char *envp[] = {"PMUSHIM_SYSFS=tests/events/sysfs/skx", "PMUSHIM_EVENTS=cpu-cycles",
                          metrics, formulas, nullptr};

    memset(&settings, 0, sizeof settings);
    settings_load(&settings, (char *const *)envp, "", problem_log_start());
    event_list_counted(&list, &settings, problem_log_start());
    return &list;
}

static void a_metric_adds_the_events_that_are_missing(void **)
{
    const struct event_list *list = list_for(
        "PMUSHIM_METRICS=IPC, mine", "PMUSHIM_FORMULAS=mine = r1 / {cpu/event=2/} / duration_time");

    assert_string_equal(problem_log, "");
    assert_int_equal(list->count, 4);
    assert_string_equal(list->events[1].name, "instructions");
    assert_int_equal(list->events[3].attr.config, 2);
    assert_int_equal(list->events[2].group, list->events[3].group);
    assert_int_not_equal(list->events[1].group, list->events[2].group);
}

static void mistakes_point_at_the_bad_part(void **)
{
    list_for("PMUSHIM_METRICS=icp", nullptr);
    assert_holds(problem_log, "PMUSHIM_METRICS: unknown metric \"icp\" (did you mean \"ipc\"?)");
    list_for("PMUSHIM_FORMULAS=a = cs % 2", nullptr);
    assert_holds(problem_log, "PMUSHIM_FORMULAS: cannot read \"% 2\" in \"cs % 2\"");
    list_for("PMUSHIM_FORMULAS=a = (cs + 1", nullptr);
    assert_holds(problem_log, "unfinished formula");
    list_for("PMUSHIM_METRICS=a", "PMUSHIM_FORMULAS=a = cs-faults");
    assert_holds(problem_log, "unknown event \"cs-faults\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_metrics_follow_aliases),
        cmocka_unit_test(modes_never_mix),
        cmocka_unit_test(what_is_missing_gives_no_metric),
        cmocka_unit_test(formulas_have_the_usual_precedence),
        cmocka_unit_test(a_metric_adds_the_events_that_are_missing),
        cmocka_unit_test(mistakes_point_at_the_bad_part),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
