"""Hardware events, on the emulated PMU: a cycle counter and six others."""

import json

import pytest
from guest import EXACT, FREE_CYCLE_COUNTER, NEW, OLD, in_modes, on
from pytest import approx

LOOPS = {"loop-200": 200e6, "loop-100": 100e6}
COUNTERS = 7


def count(box, events, **settings):
    """Runs the known loops, and returns each one's thread with its instructions."""
    box.check(box.program("known_loops"), 200, 100, preload=True, EVENTS=events, **settings)
    report = box.report()
    return [(report.thread(name), instructions) for name, instructions in LOOPS.items()]


def copies(number):
    return [f"armv8_pmuv3/inst_retired,name=copy{i}/u" for i in range(number)]


def stat(box, *arguments):
    lines = box.check(box.pmushim, "stat", "-j", *arguments).stderr.splitlines()
    return [json.loads(line) for line in lines]


@on(*EXACT)
@in_modes("root", "user")
def test_instructions_of_each_thread(box):
    for thread, instructions in count(box, "instructions:u", SAMPLE="none"):
        assert thread["counters"]["instructions:u"]["value"] == approx(instructions, rel=0.001)


@on(*EXACT)
def test_sampling_adds_few_instructions(box):
    """The handler runs in user mode, so it is counted; here a sample comes every million."""
    for thread, instructions in count(box, "instructions:u"):
        assert thread["samples"] >= 20
        assert thread["counters"]["instructions:u"]["value"] == approx(instructions, rel=0.003)


@on(OLD, NEW, EXACT[1])
def test_ipc(box, machine):
    rows = stat(box, "-e", "{cycles,instructions}:u", "--", box.program("known_loops"), 50)
    [row] = [row for row in rows if row.get("metric-unit") == "insn per cycle"]
    assert row["metric-value"] == approx(2 ** -machine.shift, rel=0.001)


@on(*EXACT)
@pytest.mark.parametrize("spec, number", [("{%s}", COUNTERS + 2), ("%s", 12)],
                         ids=["oversized group", "multiplexed"])
def test_more_events_than_counters(box, spec, number):
    rows = stat(box, "--per-thread", "-e", spec % ",".join(copies(number)), "--",
                box.program("known_loops"), 800)
    rows = [row for row in rows if row["thread"].startswith("loop-800")]
    assert [float(row["counter-value"]) for row in rows] == approx([800e6] * number, rel=0.02)
    assert all(20 < row["pcnt-running"] < 80 for row in rows)


@on(*EXACT)
def test_pinned_events_that_do_not_fit_are_not_zero(box):
    events = ",".join(f"{spec}D" for spec in copies(COUNTERS + 1))
    for thread, instructions in count(box, events, SAMPLE="none"):
        counted = [cell["value"] for cell in thread["counters"].values() if "reason" not in cell]
        assert 0 < len(counted) < COUNTERS
        assert counted == approx([instructions] * len(counted), rel=0.001)


@on(OLD, NEW)
@in_modes("root", "user", "debian", "denied")
def test_default_events(box, machine, mode):
    box.check(box.program("known_loops"), 50, preload=True)
    report = box.report()
    counters = report.thread("loop-50")["counters"]
    assert counters["task-clock"]["value"] == approx(50e6 * 2 ** machine.shift, rel=0.1)
    assert report.weight("count_down") == approx(50e3 * 2 ** machine.shift, rel=0.1)
    may_trap = (machine, mode) == (NEW, "root")
    assert report.thread("loop-50")["source"] == ("perf" if may_trap else "timer")
    if mode in ("root", "user"):
        assert counters["instructions"]["value"] == approx(50e6, rel=0.1)
        assert counters["cycles"]["value"] == approx(50e6 * 2 ** machine.shift, rel=0.1)
        assert counters["cycles"].get("user_only", False) == (mode == "user")
    else:
        assert counters.get("cycles", {}).get("value") is None
    assert counters.get("branch-misses", {}).get("value") is None


@on(OLD, NEW)
@in_modes("root", "user")
@pytest.mark.parametrize("settings", [
    dict(SAMPLE="cycles"), dict(SAMPLE="cycles:u", PERIOD=500_000), dict(SAMPLE="cycles:P"),
    dict(SAMPLE="cycles:ppp", CALL_GRAPH="lbr")], ids=lambda settings: settings["SAMPLE"])
def test_sampling_on_cycles(box, settings):
    box.check(box.program("frames"), "leaf", preload=True, **FREE_CYCLE_COUNTER, **settings)
    report = box.report()
    whole = report.weight("_start", "main", "outer", "middle", "leaf")
    assert whole == approx(200e6, rel=0.08)
    assert whole == report.weight("leaf")


@on(OLD, NEW)
def test_several_sampled_events(box, machine):
    expected = {"cycles:u": 200e6, "instructions:u": 200e6 / 2 ** machine.shift, "cpu": 200e3}
    box.check(box.program("frames"), "leaf", preload=True, SAMPLE=",".join(expected),
              **FREE_CYCLE_COUNTER)
    for event, total in expected.items():
        assert box.report("-e", event).weight("main", "outer") == approx(total, rel=0.2), event


@on(NEW)
def test_counting_from_outside(box):
    [row] = stat(box, "-a", "-e", "instructions:u", "--", box.program("known_loops"), 100)
    assert float(row["counter-value"]) == approx(100e6, rel=0.02)


@on(OLD, NEW)
@pytest.mark.parametrize("mode, words", [
    ("root", "software and hardware events"), ("user", "kernel.perf_event_paranoid=1"),
    ("debian", "kernel.perf_event_paranoid=2"), ("denied", "a seccomp filter denies")])
def test_doctor(box, words):
    text = box.check(box.pmushim, "doctor").stdout
    assert "on aarch64" in text and words in text


@on(OLD, NEW)
def test_list(box):
    lines = box.check(box.pmushim, "list").stdout.splitlines()
    states = {line.split()[0]: line.split()[1] for line in lines if line.startswith("  ")}
    assert states["cycles"] == states["armv8_pmuv3/inst_retired/"] == "ok"
    assert states["cache-misses"] == "not"
