/* Opening and reading counters, against a made-up kernel and made-up sysfs trees. */
#include <errno.h>
#include <stdio.h>

#include "config/events/counter_set.h"
#include "config/load.h"
#include "tests/unit/problem_log.h"

static struct {
    int refusal;       /* for every open, or 0 */
    bool unprivileged; /* only user mode may be counted */
    int counters;      /* that one group may use */
    int bad_cpu;
    long read_result; /* replaces the size, unless it is 1 */
    uint64_t running; /* of 1000 enabled */
    int opened, closed, reads;
    struct {
        struct perf_event_attr attr;
        int leader, cpu;
    } event[FORMAT_MAX_COUNTED];
} kernel;

static struct settings settings;
static struct event_list list;
static struct counter_plan plan;
static struct counter_set set;
static struct format_cell cells[FORMAT_MAX_COUNTED];

static int fake_open(struct perf_event_attr *attr, int pid, int cpu, int leader)
{
    int members = 0;

    for (int i = 0; i < kernel.opened; i++)
        members += kernel.event[i].leader == leader;
    if (kernel.refusal)
        return kernel.refusal;
    if (kernel.unprivileged && (!attr->exclude_kernel || pid < 0))
        return -EACCES;
    if (members == kernel.counters || cpu == kernel.bad_cpu || attr->disabled)
        return -EINVAL;
    kernel.event[kernel.opened].attr = *attr;
    kernel.event[kernel.opened].cpu = cpu;
    kernel.event[kernel.opened].leader = leader < 0 ? kernel.opened : leader;
    return kernel.opened++;
}

/* Each event counts 100 more than the low byte of its config. */
static long fake_read(int handle, void *buffer, size_t size)
{
    uint64_t *words = buffer;
    size_t used = 3;

    kernel.reads++;
    for (int i = 0; i < kernel.opened; i++)
        if (kernel.event[i].leader == handle)
            words[used++] = 100 + (kernel.event[i].attr.config & 0xff);
    assert_int_equal(size, used * sizeof *words);
    words[0] = used - 3;
    words[1] = 1000;
    words[2] = kernel.running;
    return kernel.read_result == 1 ? (long)size : kernel.read_result;
}

static void fake_close(int)
{
    kernel.closed++;
}

static const struct counter_io io = {fake_open, fake_read, fake_close};

static int reset(void **)
{
    kernel = (typeof(kernel)){.counters = 4, .bad_cpu = -2, .read_result = 1, .running = 1000};
    return 0;
}

static void count(const char *machine, const char *events)
{
    char sysfs[128];
    char names[512];

    snprintf(sysfs, sizeof sysfs, "PMUSHIM_SYSFS=tests/events/sysfs/%s", machine);
    snprintf(names, sizeof names, "PMUSHIM_EVENTS=%s", events);
    memset(&settings, 0, sizeof settings);
    settings_load(&settings, (char *[]){sysfs, names, nullptr}, "", problem_log_start());
    event_list_counted(&list, &settings, problem_log_start());
    assert_string_equal(problem_log, "");
    counter_plan_make(&plan, &list, &io, &set, cells);
    counter_set_read(&set, &io, cells);
}

static const struct format_cell *cell_of(size_t event)
{
    assert_in_range(plan.described[event].cell, 0, plan.cells - 1);
    return &cells[plan.described[event].cell];
}

static void the_default_set_is_usage_and_one_group(void **)
{
    count("skx", "");
    assert_int_equal(list.count, 7);
    assert_int_equal(plan.described[2].cell, EVENT_NO_CELL);
    assert_int_equal(plan.described[2].usage,
                     USAGE_BIT(USAGE_VOLUNTARY_SWITCHES) | USAGE_BIT(USAGE_FORCED_SWITCHES));
    assert_int_equal(kernel.opened, 4);
    assert_int_equal(kernel.reads, 1);
    assert_int_equal(cell_of(6)->value, 100 + PERF_COUNT_HW_BRANCH_MISSES);
    counter_set_close(&set, &io);
    assert_int_equal(kernel.closed, 4);
}

static void with_no_pmu_the_default_set_opens_nothing(void **)
{
    count("vm", "");
    assert_int_equal(kernel.opened, 0);
    assert_int_equal(plan.described[3].cause, CAUSE_NO_PMU);
}

static void an_oversized_group_is_split(void **)
{
    kernel.running = 500;
    count("skx", "{r1,r2,r3,cs,r4,r5,r6}");
    assert_int_equal(kernel.reads, 3);
    assert_int_equal(cell_of(0)->value, 101);
    assert_int_equal(cell_of(3)->value, 100 + PERF_COUNT_SW_CONTEXT_SWITCHES);
    assert_int_equal(cell_of(6)->value, 106);
    assert_true(cell_of(6)->enabled == 1000 && cell_of(6)->running == 500);
}

static void a_clock_shares_no_group(void **)
{
    count("skx", "{task-clock,faults,cs}");
    assert_int_equal(kernel.event[1].leader, 1);
    assert_int_equal(kernel.event[2].leader, 1);
}

static void privilege_narrows_only_what_keeps_its_meaning(void **)
{
    kernel.unprivileged = true;
    count("skx", "cycles,cs,migrations,instructions:k,branches:u");
    assert_true(plan.described[0].flags & EVENT_NARROWED && cell_of(0)->flags & CELL_NARROWED);
    assert_true(plan.described[1].cell == EVENT_NO_CELL && plan.described[1].usage);
    assert_int_equal(plan.described[2].cause, CAUSE_PRIVILEGE);
    assert_int_equal(plan.described[3].cause, CAUSE_PRIVILEGE);
    assert_false(plan.described[4].flags & EVENT_NARROWED);
    assert_int_equal(cell_of(4)->value, 100 + PERF_COUNT_HW_BRANCH_INSTRUCTIONS);
}

static void what_did_not_count_has_a_cause(void **)
{
    kernel.running = 0;
    count("skx", "cycles");
    assert_int_equal(cell_of(0)->cause, CAUSE_PMU_BUSY);
    kernel.running = 1;
    counter_set_read(&set, &io, cells);
    assert_int_equal(cell_of(0)->cause, CAUSE_NONE);
    kernel.read_result = 0;
    counter_set_read(&set, &io, cells);
    assert_int_equal(cell_of(0)->cause, CAUSE_PMU_BUSY);
    kernel.read_result = -EBADF;
    counter_set_read(&set, &io, cells);
    assert_int_equal(cell_of(0)->cause, CAUSE_CLOSED);
    kernel.refusal = -EMFILE;
    counter_set_open(&set, &plan, &io, 0, -1, cells);
    assert_int_equal(cell_of(0)->cause, CAUSE_DESCRIPTORS);
    kernel.refusal = -EPERM;
    count("skx", "cycles");
    assert_int_equal(plan.described[0].cause, CAUSE_SECCOMP);
}

static void each_kind_of_core_has_its_own_group(void **)
{
    kernel.running = 250;
    count("adl", "{cycles,instructions},cpu_atom/branches/");
    assert_string_equal(list.events[1].pmu, "cpu_atom");
    assert_int_equal(kernel.event[1].attr.config, 4ULL << 32 | PERF_COUNT_HW_INSTRUCTIONS);
    assert_true(kernel.event[1].leader == 0 && kernel.event[3].leader == 2);
    assert_int_equal(cell_of(1)->enabled, 1000);
    assert_int_equal(cell_of(4)->enabled,
                     250); /* so it is not scaled up to the other cores' time */
}

static void machine_wide_events_sum_their_cpus(void **)
{
    count("vm", "cs,msr/tsc/");
    assert_int_equal(kernel.opened, 1);
    counter_set_open_machine(&set, &plan, &io, cells);
    counter_set_read(&set, &io, cells);
    assert_int_equal(kernel.event[3].cpu, 4);
    assert_int_equal(cell_of(1)->value, 300);
    kernel.bad_cpu = 4;
    counter_set_open_machine(&set, &plan, &io, cells);
    assert_int_equal(cell_of(1)->cause, CAUSE_UNSUPPORTED);
    assert_true(set.count == 0 && kernel.closed == 2);
}

static void an_event_named_twice_counts_once(void **)
{
    count("skx", "{cycles,instructions},{cycles,branches}");
    assert_int_equal(list.count, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_default_set_is_usage_and_one_group, reset),
        cmocka_unit_test_setup(with_no_pmu_the_default_set_opens_nothing, reset),
        cmocka_unit_test_setup(an_oversized_group_is_split, reset),
        cmocka_unit_test_setup(a_clock_shares_no_group, reset),
        cmocka_unit_test_setup(privilege_narrows_only_what_keeps_its_meaning, reset),
        cmocka_unit_test_setup(what_did_not_count_has_a_cause, reset),
        cmocka_unit_test_setup(each_kind_of_core_has_its_own_group, reset),
        cmocka_unit_test_setup(machine_wide_events_sum_their_cpus, reset),
        cmocka_unit_test_setup(an_event_named_twice_counts_once, reset),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
