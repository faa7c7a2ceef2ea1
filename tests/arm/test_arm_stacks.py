"""Stacks are whole through every kind of frame that aarch64 has."""

import pytest
from guest import LARGE, NEW, OLD, on

import truth

CALLERS = ["main", "outer", "middle"]
QUERY = """with recursive c(x) as (select 1 union all select x + 1 from c where x < 30000)
    select count(distinct printf('%x', x * x)) from c""".replace("\n", "")


def assert_whole(report):
    """A sample of the handler's own last moments has no stack to walk."""
    assert {cut["reason"] for cut in report.json["coverage"]["cuts"]} <= {"late signal"}


def calls_below_middle(box, *arguments, **settings):
    """Each path from `middle` to the leaf that has a real share, after checking all above it."""
    box.check(box.program("frames"), *arguments, preload=True, **settings)
    report = box.report("--hide-kernel", "--no-inline")
    assert_whole(report)
    below = [(frames, weight) for frames, weight in report.sampled if "middle" in frames]
    assert sum(weight for _, weight in below) > 0.9 * report.sampled_us
    assert all(frames[0] == "_start" and frames[3:6] == CALLERS for frames, _ in below)
    return {";".join(frames[6:]) for frames, weight in below if weight > 0.03 * report.sampled_us}


@on(NEW, LARGE)
@pytest.mark.parametrize("kind, paths", [
    ("leaf", {"leaf"}),
    ("prologues", {"prologues"}),
    ("signed_a", {"signed_a;leaf"}),
    ("signed_b", {"signed_b;leaf"}),
    ("bare_leaf", {"bare_leaf"}),
    ("bare_frame", {"bare_frame"}),
    ("bare_caller", {"bare_caller", "bare_caller;leaf"}),
    ("through_plt", {"through_plt", "through_plt;sched_getcpu@plt", "through_plt;sched_getcpu"}),
    ("in_vdso", {"in_vdso", "in_vdso;clock_gettime@plt", "in_vdso;clock_gettime",
                 "in_vdso;clock_gettime;__kernel_clock_gettime"}),
])
def test_kind_of_frame(box, kind, paths):
    assert calls_below_middle(box, kind, FREQ=4999) == paths


@on(NEW)
def test_lazy_binding(box):
    box.check("/usr/bin/env", "LD_BIND_NOT=1", f"LD_PRELOAD={box.shim}", box.program("frames"),
              "through_plt")
    report = box.report("--hide-kernel")
    assert truth.weight_matching(report, "ld-linux") > 0.5 * report.sampled_us
    assert report.weight("_start", *CALLERS, "through_plt") > 0.9 * report.sampled_us


@on(LARGE)
def test_frame_whose_size_is_the_vector_length(box):
    assert calls_below_middle(box, "scalable") == {"scalable", "scalable;leaf"}


@on(NEW, LARGE)
def test_generated_code(box):
    [path] = calls_below_middle(box, "generated")
    assert path.startswith("generated;") and path.count(";") == 1


@on(OLD, NEW, LARGE)
def test_signal_frame(box):
    [path] = calls_below_middle(box, "signalled")
    assert path.startswith("signalled;raise;") and path.endswith(";handler;leaf")


@on(NEW, LARGE)
def test_frame_pointers_alone(box):
    assert calls_below_middle(box, "bare_frame", CALL_GRAPH="fp") == {"bare_frame"}


@on(NEW)
def test_coroutine(box):
    box.check(box.program("frames"), "leaf", "coroutine", preload=True)
    report = box.report("--hide-kernel")
    assert_whole(report)
    assert report.weight("outer", "middle", "leaf") > 0.9 * report.sampled_us


@on(OLD, LARGE)
def test_against_glibcs_backtrace(box):
    box.check(box.program("unwind_test"))


@on(OLD, NEW, LARGE)
@pytest.mark.parametrize("command", [
    ["/usr/bin/sqlite3", ":memory:", QUERY],
    ["/bin/sh", "-c", "head -c 300000 /opt/pmushim | xz -T2 --block-size=100K | md5sum"]],
    ids=["sqlite3", "xz"])
def test_real_program(box, command):
    assert box.check(*command, preload=True).stdout == box.check(*command).stdout
    report = box.report()
    assert report.sampled_us * 1e3 > 0.85 * report.cpu_ns
    assert report.json["coverage"]["cut_stacks"] <= 0.01 * report.json["coverage"]["samples"]
    assert truth.weight_matching(report, "sqlite3_step") or truth.weight_matching(report, "lzma")


@on(LARGE)
def test_signal_frame_with_wide_vectors(box):
    assert box.check(box.program("wide_vectors"), preload=True).stdout == "ok\n"
    assert box.report().weight("_start", "main", "on_alarm", "burn_cpu") > 150_000
