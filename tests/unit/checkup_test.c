/* The doctor tells apart machines that this one cannot be made to look like. */
#include <errno.h>

#include "report/cmd/checkup.h"
#include "tests/unit/problem_log.h"

static struct checkup machine;

static int healthy(void **)
{
    machine = (struct checkup){.shim = "shim",
                               .has_paranoid = true,
                               .paranoid = 2,
                               .cores = {true, 1, {{4, "cpu"}}},
                               .has_uprobe = true,
                               .has_kprobe = true,
                               .has_libpfm = true,
                               .has_libunwind = true};
    machine.descriptors = machine.locked_bytes = machine.pending_signals = machine.file_size =
        machine.address_space = UINT64_MAX;
    return 0;
}

static const char *diagnosis(void)
{
    static char text[4096];
    FILE *out = fmemopen(text, sizeof text, "w");

    checkup_print(&machine, out);
    fclose(out);
    return text;
}

static void refuse_all(int error)
{
    machine.open_user = machine.open_kernel = machine.open_machine = machine.open_hardware = error;
}

static void a_healthy_machine_gets_no_advice(void **)
{
    assert_null(strstr(diagnosis(), " - "));
    assert_holds(diagnosis(), "software and hardware events");
}

static void paranoid_levels(void **)
{
    machine.open_kernel = machine.open_machine = -EACCES;
    assert_holds(diagnosis(), "kernel.perf_event_paranoid=1");
    assert_holds(diagnosis(), "kernel.perf_event_paranoid=0");
    assert_holds(diagnosis(), "--cap-add PERFMON");
    refuse_all(-EACCES);
    assert_holds(diagnosis(), "a security module refuses");
    machine.paranoid = 3;
    assert_holds(diagnosis(), "is 3 (Debian's level");
    assert_holds(diagnosis(), "kernel.perf_event_paranoid=2");
    machine.paranoid = 4;
    assert_holds(diagnosis(), "is 4 (Ubuntu's level");
    assert_holds(diagnosis(), "by the CPU timer");
}

static void a_kernel_without_perf(void **)
{
    refuse_all(-ENOSYS);
    machine.cores = (struct core_pmus){};
    assert_holds(diagnosis(), "CONFIG_PERF_EVENTS=y");
    assert_holds(diagnosis(), "they need perf events");
}

static void three_ways_to_have_no_pmu(void **)
{
    machine.open_hardware = -ENOENT;
    machine.cores.count = 0;
    assert_holds(diagnosis(), "the kernel found no PMU");
    machine.is_arm = true;
    assert_holds(diagnosis(), "CONFIG_ARM_PMU=y");
    machine.is_virtual = true;
    assert_holds(diagnosis(), "-cpu host,pmu=on");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_healthy_machine_gets_no_advice, healthy),
        cmocka_unit_test_setup(paranoid_levels, healthy),
        cmocka_unit_test_setup(a_kernel_without_perf, healthy),
        cmocka_unit_test_setup(three_ways_to_have_no_pmu, healthy),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
