"""pmushim sched: its figures are the kernel's own."""

import json
import os
from pathlib import Path

import pytest

from test_wall import run_waits


def sched(box, *arguments):
    return json.loads(box.check(box.pmushim, "sched", "--format", "json", *arguments).stdout)


def main_row(schedule):
    [row] = [row for row in schedule["threads"] if row["tid"] == row["pid"]]
    return row


def on_one_cpu():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def test_an_ordinary_run_has_the_kernels_figures(box):
    with box.start("sh", "-c", "while :; do :; done", preexec_fn=on_one_cpu):
        took = run_waits(box, 0.3, preexec_fn=on_one_cpu)
    schedule = sched(box)
    row = main_row(schedule)
    assert took["delay"] > 10_000
    assert row["delay_ns"] / 1000 == pytest.approx(took["delay"], rel=0.1, abs=50_000)
    assert row["run_ns"] / 1000 == pytest.approx(took["run"], rel=0.1, abs=15_000)
    assert row["voluntary_switches"] >= 150 and row["forced_switches"] > 0
    assert row["migrations"] in range(8) or not Path("/proc/self/sched").exists()
    assert row["longest_wait_ns"] is None and schedule["longest_waits"] is None
    assert "`pmushim sched record`" in box.tool("sched").stdout


def test_what_was_not_read_is_not_shown_as_zero(one_box):
    one_box.check(one_box.program("sleepers"), "short", 30, preload=True)
    rows = [row for row in sched(one_box)["threads"]
            if row["elapsed_ns"] < 50e6 and row["voluntary_switches"]]
    assert {row[key] for row in rows for key in ("delay_ns", "blocked_ns", "migrations")} == {None}
    assert "No queue delay for" in one_box.tool("sched").stdout


def test_switches_give_the_longest_waits_and_a_timeline(box):
    result = box.check(box.pmushim, "sched", "record", "--", box.program("waits"), 0.5)
    took = {name: float(value) for name, value in map(str.split, result.stdout.splitlines())}
    schedule = sched(box, "--waits", 1000)
    row = main_row(schedule)
    lane = next(line for line in box.tool("sched", "map").stdout.splitlines()
                if line.startswith(f"{row['tid']}:"))
    assert "." in lane and set("#!") & set(lane)
    history = box.tool("sched", "timehist", "--tid", row["tid"])
    if box.mode == "denied":
        assert schedule["longest_waits"] is None and "seccomp" in schedule["no_switches_reason"]
        assert history.status == 1 and "seccomp" in history.stderr
        return
    wait = next(wait for wait in schedule["longest_waits"] if "wait_for_lock" in wait["stack"])
    assert (wait["tid"], wait["call"]) == (row["tid"], "futex")
    assert wait["length_ns"] / 1e9 == pytest.approx(took["wait_for_lock"], rel=0.15)
    box.check(box.pmushim, "report", "--format", "perfetto", "-o", "trace")
    assert (box.dir / "trace").read_bytes().count(b"blocked") >= 150
    spans = [line.split() for line in history.stdout.splitlines()[1:]]
    assert sum(float(span[2]) for span in spans) == pytest.approx(row["elapsed_ns"] / 1e6, rel=0.01)
    assert sum(span[3] == "blocked" for span in spans) == pytest.approx(
        row["voluntary_switches"], rel=0.1)


def test_a_command_is_recorded_and_shown(one_box):
    result = one_box.tool("sched", "latency", "--", "sh", "-c", "sleep 0.05; exit 3")
    assert result.status == 3 and "Queue delay" in result.stdout and ":sleep" in result.stdout


def cgroup_tree(box):
    """A made-up sysfs in the form of this machine's cgroups, with a limit of half a CPU."""
    lines = Path("/proc/self/cgroup").read_text().splitlines()
    is_v1 = any("cpu" in line.split(":")[1].split(",") for line in lines)
    folder = "sys/fs/cgroup/cpu" if is_v1 else "sys/fs/cgroup"
    box.check("mkdir", "-p", folder)
    limit = {"cpu.cfs_quota_us": "50000", "cpu.cfs_period_us": "100000"}
    for name, text in (limit if is_v1 else {"cpu.max": "50000 100000"}).items():
        box.write(f"{folder}/{name}", text + "\n")
    for name, periods in ("cpu.stat", 100), ("later", 140):
        time = f"throttled_time {periods * 10**7}" if is_v1 else f"throttled_usec {periods * 10**4}"
        box.write(f"{folder}/{name}", f"nr_periods {periods}\nnr_throttled {periods // 4}\n{time}")
    return folder


@pytest.mark.parametrize("settings", [{}, {"SCHED": "yes"}], ids=["ordinary", "sched"])
def test_throttling_is_counted_once_for_all_processes(one_box, settings):
    box = one_box
    folder, burn = cgroup_tree(box), box.program("burn")
    box.check("sh", "-c", f"{burn} 0.15; mv {folder}/later {folder}/cpu.stat; {burn} 0.15",
              preload=True, SYSFS=box.dir / "sys", **settings)
    [limit] = sched(box)["cpu_limits"]
    assert (limit["periods"], limit["throttled_periods"], limit["throttled_ns"]) == (40, 10, 4e8)
    assert "0.5 CPUs" in box.tool("sched").stdout


def test_mistakes(one_box):
    one_box.profile("true")
    for words, status, message in [(["--sort", "speed"], 2, "unknown column"),
                                   (["map", "--format", "json"], 2, "cannot write"),
                                   (["--limit", "many"], 2, "not a number"),
                                   (["timehist"], 1, "PMUSHIM_SCHED=yes")]:
        result = one_box.tool("sched", *words)
        assert (result.status, message in result.stderr) == (status, True), result.stderr
