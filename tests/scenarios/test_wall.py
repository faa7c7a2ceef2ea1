"""PMUSHIM_SAMPLE=wall: every thread's elapsed time, on its own stack and in its own state."""

import json
import signal
import time

import pytest

from harness import NOBODY, ROOT, TIMEOUT, need

WAITS = {"wait_for_lock": "futex", "sleep_often": "clock_nanosleep", "read_pipe": "read"}


def run_waits(box, *arguments, **settings):
    """Returns the microseconds that the program measured of itself."""
    lines = box.check(box.program("waits"), *arguments, preload=True, **settings).stdout
    return {name: float(value) * 1e6 for name, value in map(str.split, lines.splitlines())}


def whole(times):
    return times["running_ns"] + times["waiting_ns"] + times["blocked_ns"]


def elapsed_by_tid(box):
    rows = json.loads(box.check(box.pmushim, "sched", "--format", "json").stdout)["threads"]
    return {row["tid"]: row["elapsed_ns"] for row in rows}


def assert_adds_up(box, report):
    """A wait may be paid a period ahead, and a CPU sample a tick."""
    elapsed = elapsed_by_tid(box)
    for thread in report.json["wall"]["threads"]:
        assert whole(thread) == pytest.approx(elapsed[thread["tid"]], rel=0.02, abs=5e6)


def test_each_wait_is_on_its_own_whole_stack(box):
    took = run_waits(box, SAMPLE="wall")
    report = box.report("--by-state")
    for name, call in WAITS.items():
        assert report.weight("_start", "main", name) == pytest.approx(took[name], rel=0.1)
        off_cpu = sum(report.weight(name, state)
                      for state in (f"[blocked in {call}]", "[waiting for a CPU]"))
        assert off_cpu > 0.85 * took[name]
    assert report.weight("compute") == pytest.approx(took["compute"], rel=0.3)
    assert report.weight("compute", "[on CPU]") == pytest.approx(200_000, rel=0.3)
    assert report.weight("main", "[waiting for a CPU]") == pytest.approx(
        took["delay"], rel=0.25, abs=60_000)
    assert_adds_up(box, report)


def test_cpu_and_wall_in_one_run_and_their_states(one_box):
    box = one_box
    run_waits(box, 0.5, SAMPLE="cpu,wall")
    cpu, wall = box.report("-e", "cpu"), box.report("-e", "wall")
    assert cpu.weight("compute") == pytest.approx(100_000, rel=0.4)
    assert cpu.weight("wait_for_lock") < 10_000 < 200_000 < wall.weight("wait_for_lock")
    assert not any(frames[-1].startswith(("[blocked", "[on CPU")) for frames, _ in wall.stacks)
    times = wall.json["wall"]
    expected = {state: times["total"][f"{state}_ns"] for state in ("running", "waiting", "blocked")}
    expected["off-cpu"] = expected["waiting"] + expected["blocked"]
    expected["futex,rea?"] = sum(times["blocked_ns_by_call"][call] for call in ("futex", "read"))
    for state, ns in expected.items():
        assert box.report("--state", state).weight() == pytest.approx(ns / 1000, abs=1)
    assert "blocked in futex" in box.text()
    assert "[blocked in futex]" in box.check(box.pmushim, "script", "--by-state").stdout


def test_mistakes(one_box):
    box = one_box
    box.profile("true")
    for words, status, message in [
            (["report", "--state", "futex,asleep"], 2, "not a list of states"),
            (["report", "--state", "blocked"], 1, "record with `-e wall`"),
            (["record", "-e", "wall:u", "true"], 2, "elapsed time has no modes")]:
        result = box.tool(*words)
        assert (result.status, message in result.stderr) == (status, True), result.stderr


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -fno-omit-frame-pointer"])
def test_frame_pointers_are_recovered(root_box, flags):
    box = root_box
    box.check(need("gcc"), *flags.split(), "-D_GNU_SOURCE", f"-I{ROOT}", "-o", "frames",
              ROOT / "tests/programs/blocked_frames.c")
    box.check("./frames", preload=True, SAMPLE="wall")
    stacks = [frames for frames, _ in box.report("--state", "nanosleep", "--no-inline").stacks]
    for callers in [["plain"], ["large_frame"], ["sized_frame"], ["by_pointer"], ["deep"] * 1001]:
        [frames] = [frames for frames in stacks if callers[0] in frames]
        assert frames[0] == "_start"
        assert frames[frames.index("main"):] == ["main", "outer", *callers, "syscall"]
    assert any({"_start", "on_other_stacks", "in_handler"} <= set(frames) for frames in stacks)
    assert any(frames[-2:] == ["in_coroutine", "syscall"] for frames in stacks)


def test_threads_shorter_than_a_period(box):
    box.check(box.program("sleepers"), "short", 600, preload=True, SAMPLE="wall")
    report = box.report("--state", "off-cpu")
    assert report.weight("start_thread", "nap") > 0.5 * 600 * 500
    threads = box.report().json["wall"]["threads"][1:]
    assert sum(map(whole, threads)) == pytest.approx(
        sum(map(elapsed_by_tid(box).get, (thread["tid"] for thread in threads))), rel=0.1)


def test_idle_threads_are_neither_woken_nor_lost(one_box):
    box = one_box
    result = box.check(box.program("sleepers"), "idle", 300, preload=True, SAMPLE="wall")
    assert int(result.stdout) < 5  # of 200 rounds
    report = box.report()
    assert report.weight("start_thread", "stay_idle") > 0.95 * 300e6
    assert_adds_up(box, report)


def test_a_thread_that_wakes_among_many_idle_ones_is_noticed(one_box):
    took = run_waits(one_box, 1, 500, SAMPLE="wall")
    report = one_box.report()
    for name in WAITS:
        assert report.weight("main", name) == pytest.approx(took[name], rel=0.2)


def test_after_setuid_earlier_threads_keep_their_stacks(root_box):
    box = root_box
    box.check(box.program("sleepers"), NOBODY, 0.4, preload=True, SAMPLE="wall")
    report = box.report()
    assert report.weight("main", "nap") > 300_000
    assert report.weight("[cut: /proc is closed to the process]", "napper") > 300_000


def test_a_killed_process_keeps_its_waits(box):
    with box.start("sleep", TIMEOUT, preload=True, SAMPLE="wall") as process:
        deadline = time.monotonic() + TIMEOUT
        while "blocked in clock_nanosleep" not in box.tool("report").stdout:
            assert time.monotonic() < deadline
        seen = box.report().weight()
        process.send_signal(signal.SIGKILL)
        process.wait()
    assert box.report("--state", "clock_nanosleep").weight() > 0 and box.report().weight() >= seen


def test_windows_add_up(one_box):
    took = run_waits(one_box, SAMPLE="wall", ROTATE="1s", EVENTS="task-clock,page-faults")
    report = one_box.report()
    assert len(list(one_box.output.glob("*/*/*.pmu"))) > 1
    for name in WAITS:
        assert report.weight("main", name) == pytest.approx(took[name], rel=0.15)


def test_a_sleeping_process_is_resumed_and_paused_on_time(one_box):
    one_box.check("sleep", 1.5, preload=True, SAMPLE="wall", DELAY="500ms", DURATION="500ms")
    assert one_box.report().weight() == pytest.approx(500_000, rel=0.4)


def test_a_host_may_change_its_groups_with_kept_capabilities(root_box):
    result = root_box.check("setpriv", "--reuid", 65534, "--regid", 65534, "--clear-groups", "id",
                            "-g", preload=True, SAMPLE="wall")
    assert result.stdout == "65534\n"
