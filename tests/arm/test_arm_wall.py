"""The wall clock where a call leaves its return address in a register; and a real CPU limit, which
a test may set only here."""

import json

import pytest
from guest import NEW, OLD, in_modes, on


@on(OLD, NEW)
@in_modes("root", "denied")
def test_each_wait_is_on_its_own_whole_stack(box):
    lines = box.check(box.program("waits"), 2, preload=True, SAMPLE="wall").stdout.splitlines()
    took = {name: float(value) * 1e6 for name, value in map(str.split, lines)}
    report = box.report("--hide-kernel")
    for name in "wait_for_lock", "sleep_often", "read_pipe":
        assert report.weight("_start", "main", name) == pytest.approx(took[name], rel=0.1)


@on(NEW)
def test_a_leaf_without_a_frame_keeps_its_callers(box):
    box.check(box.program("blocked_frames"), preload=True, SAMPLE="wall")
    report = box.report("--state", "nanosleep")
    for name in "plain", "large_frame", "sized_frame", "deep":
        assert report.weight("_start", "main", "outer", name, "syscall") > 100_000


@on(NEW)
def test_throttling_by_a_group_above(box):
    made = box.guest.shell(
        "busybox mount -t cgroup2 none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir -p pod/app && "
        "echo +cpu >cgroup.subtree_control && echo 25000 >pod/cpu.max")
    assert made.status == 0, made.stderr
    box.check("sh", "-c", "echo $$ >/sys/fs/cgroup/pod/app/cgroup.procs && "
              f"exec {box.pmushim} record --sched {box.program('burn')} 0.25")
    schedule = json.loads(box.check(box.pmushim, "sched", "--format", "json").stdout)
    [found] = schedule["cpu_limits"]
    assert (found["quota_ns"], found["period_ns"]) == (25e6, 100e6)
    assert found["throttled_periods"] >= 8
    assert found["throttled_ns"] == pytest.approx(0.75e9, rel=0.25)
    assert schedule["total"]["delay_ns"] == pytest.approx(found["throttled_ns"], rel=0.25)
