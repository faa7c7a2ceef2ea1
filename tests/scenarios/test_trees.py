"""A launched process and all its descendants are one run, whose totals add up."""

import collections
import re

import pytest
from pytest import approx

from truth import assert_totals


def cpu_of(report, command):
    return [process["cpu_ns"] for process in report.processes if process["command"] == command]


def test_pipeline(box):
    result = box.check("sh", "-c", "seq 1500000 | sort -r | gzip | wc -c", preload=True)
    assert len(list(box.output.iterdir())) == 1
    report = box.report()
    assert {process["command"] for process in report.processes} == {
        "sh", "seq", "sort", "gzip", "wc"}
    assert all(process["complete"] for process in report.processes)
    assert_totals(report, result, within=0.05)


def test_parallel_build(box):
    for i in range(8):
        box.write(f"part{i}.c", "#include <stdlib.h>\n" + "".join(
            f"int f{i}_{n}(int x) {{ while (x % {n + 2}) x += rand(); return x; }}\n"
            for n in range(60)))
    box.write("main.c", "int main(void) { return 42; }\n")
    box.write("Makefile", "CFLAGS = -O2\nmain: $(patsubst %.c,%.o,$(wildcard *.c))\n")
    result = box.check("make", "-s", "-j4", preload=True)
    assert result.stdout + result.stderr == "" and box.run("./main").status == 42
    report = box.report()
    counts = collections.Counter(process["command"] for process in report.processes)
    assert counts["cc1"] == counts["as"] == 9
    # No process can see what the kernel spends on loading it and on tearing it down.
    assert_totals(report, result, within=0.1)
    assert len(re.findall(r"^\s*cc1\b", box.text(), re.M)) == 1, "merged by command"


def test_processes_too_short_to_sample_have_exact_totals(box):
    script = f"for i in $(seq 100); do {box.program('burn')} 0.0005; done"
    result = box.check("sh", "-c", script, preload=True)
    report = box.report()
    own = sum(map(int, result.stdout.split()))
    assert len(cpu_of(report, "burn")) == 100
    assert sum(cpu_of(report, "burn")) > 100 * 0.5e6
    assert own <= report.cpu_ns <= result.cpu_ns


def test_exec_does_not_count_time_twice(box):
    result = box.check(
        "bash", "-c", f"for ((i = 0; i < 100000; i++)); do :; done; exec {box.program('burn')} 0.2",
        preload=True)
    report = box.report()
    assert cpu_of(report, "burn") == [approx(0.2e9, abs=0.03e9)]
    assert_totals(report, result)


@pytest.mark.parametrize("settings", [{}, {"OUTPUT": "out"}, {"CONFIG": "my.ini"}],
                         ids=["default", "output", "config"])
def test_children_write_to_the_same_folder_after_chdir(box, settings):
    box.write("my.ini", "output = out\n")
    elsewhere = box.mkdir(box.dir / "elsewhere")
    result = box.check("sh", "-c", f"cd elsewhere && {box.program('burn')} 0.1", preload=True,
                       **settings)
    assert result.stderr == "" and not list(elsewhere.iterdir())
    assert box.report("out" if settings else "pmushim.data").weight("burn_cpu") > 0.07e6


def test_child_keeps_the_run_when_only_the_preload_is_passed_on(one_box):
    one_box.check("env", "-i", f"LD_PRELOAD={one_box.shim}", one_box.program("burn"), 0.1,
                  preload=True)
    assert one_box.report().weight("burn_cpu") > 0.07e6


def test_time_on_unseen_threads_is_a_row_of_its_own(box):
    box.check(box.program("burn"), 0.3, "unseen", preload=True)
    assert [us for name, us in box.report().gaps.items() if "unseen" in name] == [
        approx(0.3e6, abs=0.03e6)]
    assert "unseen" in box.text()


def test_whole_tree_under_a_filter_that_kills_for_perf(box):
    result = box.check("sh", "-c", f"{box.program('fork_worker')} | cat", preload=True,
                       under=[box.program("deny_perf"), "kill"], EVENTS="cpu-migrations")
    assert result.stdout == "ok\n"
    assert box.report().weight("burn_cpu") > 0.2e6
    assert "seccomp" in box.text()
    assert [path.name for path in box.dir.iterdir()] == ["pmushim.data"], "no core dump"
