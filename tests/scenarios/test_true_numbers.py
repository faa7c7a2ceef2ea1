"""The numbers agree with the kernel's, and with what a program is known to do."""

import random
import re
import struct
import subprocess

import pytest
from pytest import approx

import harness
from truth import TICK_NS, assert_weights, rooted_share, weight_matching


def test_sqlite3(box):
    script = (harness.ROOT / "mk/demo.sql").read_text()
    result = box.profile(harness.need("sqlite3"), ":memory:", input=script)
    assert (result.status, result.stdout, result.stderr) == (0, "999979|999979\n", "")
    report = box.report()
    assert_weights(report, result)
    assert rooted_share(report) >= 0.99
    assert report.weight("sqlite3_step", "sqlite3VdbeExec") > 0.9 * report.weight()
    assert weight_matching(report, "libsqlite3.so.0") > 0, "static functions have no symbol"


def test_xz_whose_workers_block_all_signals(box):
    chance = random.Random(1)
    words = [chance.randbytes(4).hex() for _ in range(5000)]
    text = " ".join(chance.choices(words, k=900000))
    box.write("words", text)
    result = box.profile(harness.need("xz"), "-T4", "--block-size=1MiB", "words")
    assert (result.status, result.stderr) == (0, "")
    assert box.check("xz", "-dc", "words.xz").stdout == text
    report = box.report()
    assert_weights(report, result)
    assert rooted_share(report) >= 0.99
    assert sum(thread["samples"] > 10 for thread in report.threads) >= 4


@pytest.mark.parametrize("settings", [{}, {"EVENTS": "task-clock,page-faults,context-switches"}],
                         ids=["default", "named"])
def test_known_answers(box, settings):
    result = box.check(box.program("known_answers"), preload=True, **settings)
    report = box.report()
    assert len(report.threads) == 6

    def count(thread, event):
        return report.thread(thread)["counters"][event]["value"]

    # A thread reads its own counts a moment before its end, so ours may be a little higher.
    for name, cpu_ns, faults, switches in map(str.split, result.stdout.splitlines()):
        assert report.thread(name)["cpu_ns"] == approx(int(cpu_ns), rel=0.01, abs=TICK_NS), name
        assert count(name, "context-switches") == approx(int(switches), abs=20), name
        # Its own count of faults includes those of the shim's set-up.
        assert int(faults) - 150 <= count(name, "page-faults") <= int(faults) + 30, name
    assert count("faults", "page-faults") == approx(5000, abs=100)
    assert count("switches", "context-switches") >= 195

    for name, function in ("heavy", "heavy"), ("light", "light"), ("kernel", "in_kernel"):
        used_ns = report.thread(name)["cpu_ns"]
        assert report.weight(function) * 1e3 == approx(used_ns, rel=0.03, abs=3 * TICK_NS), name
    assert report.weight("heavy") / report.weight("light") == approx(3, rel=0.1)


def test_time_that_a_user_only_source_misses_is_still_shown(user_box):
    result = user_box.check(user_box.program("known_answers"), preload=True, FREQ=5000)
    report = user_box.report()
    assert report.weight() * 1e3 == approx(result.cpu_ns, rel=0.05)
    assert weight_matching(report, "kernel") > 0.3e6


def test_root_sees_kernel_frames_below_the_caller(root_box):
    root_box.check(root_box.program("known_answers"), preload=True)
    report = root_box.report()
    if report.processes[0]["source"] != "perf":
        pytest.skip("perf_event_open is not allowed here")
    in_read = sum(weight for frames, weight in report.stacks
                  if "in_kernel" in frames and any("vfs_read" in name for name in frames))
    assert in_read > 0.5 * report.weight("in_kernel")


def test_denied_perf_falls_back_to_the_timer_and_says_what_it_could_not_count(make_box):
    box = make_box("denied")
    box.check(box.program("burn"), 0.1, preload=True, EVENTS="cycles,page-faults")
    report = box.report()
    assert report.processes[0]["source"] == "timer"
    counters = report.threads[0]["counters"]
    assert counters["cycles"]["value"] is None and counters["cycles"]["reason"]
    assert counters["page-faults"]["value"] > 0
    assert "not counted" in box.text()


def test_hardware_event_is_never_a_false_zero(box):
    box.check(box.program("burn"), 0.1, preload=True, EVENTS="instructions:u")
    [counter] = [counter for name, counter in box.report().threads[0]["counters"].items()
                 if name.startswith("instructions")]
    assert counter["reason"] if counter["value"] is None else counter["value"] > 1e6


def test_threads_shorter_than_a_period_are_sampled_without_bias(box):
    box.check(box.program("many_threads"), "short", 4000, 0.0004, preload=True)
    assert box.report().weight("brief_work") == approx(1.6e6, rel=0.35)


def test_short_threads_that_are_left_waiting_at_exit_have_their_time(box):
    box.check(box.program("many_threads"), "left", 600, 0.002, preload=True)
    assert box.report().weight("brief_work") == approx(1.2e6, rel=0.2)


def test_threads_that_end_during_a_dlclose_have_their_time(box):
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", "-I.", "-o",
                    box.dir / "late.so", "tests/scenarios/sources/late_workers.c"],
                   cwd=harness.ROOT, check=True)
    box.check("python3", "-c", "import _ctypes as c; c.dlclose(c.dlopen('./late.so'))",
              preload=True)
    assert box.report().weight("burn_cpu") == approx(0.75e6, rel=0.25)


def test_killed_process_keeps_its_samples(box):
    assert box.profile(box.program("sigkill")).status == 137
    report = box.report()
    assert report.processes[0]["complete"] is False
    assert report.weight("main", "burn_cpu") == approx(0.3e6, abs=0.04e6)
    assert "did not finish" in box.text()


@pytest.mark.parametrize("host", ["exit_raw", "main_exit", "end_while_busy", "exec_failed"])
def test_process_that_exits_is_complete(box, host):
    box.profile(box.program(host))
    assert [process["complete"] for process in box.report().processes] == [True]
    assert "did not finish" not in box.text()


def test_deep_stack_is_whole_when_allowed_and_marked_when_cut(box):
    def deep_stacks(limit):
        box.check(box.program("deep_stack"), preload=True, MAX_STACK=limit, OUTPUT=limit)
        found = [frames for frames, _ in box.report(limit).stacks if "burn_cpu" in frames]
        assert found
        return found

    assert all(frames.count("descend") == 2001 and "main" in frames for frames in deep_stacks(4096))
    assert all(frames[0].startswith("[") and "main" not in frames for frames in deep_stacks(100))


@pytest.mark.parametrize("kept", ["empty outer", "outer empty", "empty empty"])
def test_an_empty_function_does_not_hide_the_table_of_the_next(one_box, kept):
    """GNU ld drops an empty function's entry, so this makes what other linkers write."""
    one_box.write("app.c", """
        #include <time.h>
        void empty(void) {}
        [[gnu::noipa]] void outer(void) {
            while (clock() < CLOCKS_PER_SEC / 5)
                for (volatile int i = 0; i < 1000000; i++);
        }
        int main(void) { outer(); }""")
    one_box.check("gcc", "-O1", "-fno-toplevel-reorder", "-Wl,--build-id", "app.c", "-o", "app")
    image = bytearray((one_box.dir / "app").read_bytes())
    sections = one_box.check("readelf", "-SW", "app").stdout
    table = int(re.search(r"eh_frame_hdr +\w+ +\w+ (\w+)", sections)[1], 16)
    [count] = struct.unpack_from("<I", image, table + 8)
    at = table + 12 + 8 * (count - 3)  # the entries of empty, outer and main
    _, empty, start, outer = struct.unpack_from("<4i", image, at)
    struct.pack_into("<2i", image, table + empty + 8, start - (empty + 8), 0)
    first, second = (dict(empty=empty, outer=outer)[name] for name in kept.split())
    struct.pack_into("<4i", image, at, start, first, start, second)
    one_box.write("app", bytes(image))
    one_box.check("./app", preload=True)
    assert one_box.report().weight("main", "outer") > 150e3
    one_box.check("strip", "app")
    assert one_box.report().weight(f"app+{table + start:#x}") > 150e3


def test_stack_runs_through_the_hosts_signal_handler(box):
    for host in "altstack", "sig_busy_handler":
        box.check(box.program(host), preload=True, OUTPUT=host)
        report = box.report(host)
        assert report.weight("main", "handler", "burn_cpu") == report.weight("burn_cpu") > 0


def test_unloaded_library_keeps_its_own_time(box):
    box.check(box.program("dl_reuse"), preload=True)
    report = box.report()
    assert weight_matching(report, "b64_ntop") == approx(0.15e6, abs=0.06e6)
    assert weight_matching(report, "nss_compat") < 0.02e6


@pytest.mark.parametrize("settings", [{}, {"FREQ": 200}])
def test_a_thread_that_switches_often_keeps_its_true_weights(box, settings):
    result = box.check(box.program("ping_pong"), 0.5, preload=True, **settings)
    rally, compute = map(float, result.stdout.split())
    report = box.report()
    assert report.weight("compute") == approx(compute, rel=0.1, abs=30e3)
    assert report.weight("rally") == approx(rally, rel=0.15)


def switch(box, *parts, **settings):
    """Returns the microseconds of the last part's work, and of its CPU time."""
    result = box.check(box.program("switcher"), *parts, preload=True, **settings)
    return map(float, result.stdout.split())


def test_work_between_frequent_switches_has_its_true_weight(box):
    work, _ = switch(box, "rally")
    assert box.report().weight("piece") == approx(work, rel=0.12)


def test_kernel_time_that_a_user_mode_ring_misses_goes_to_no_function(user_box):
    work, _ = switch(user_box, "rally", FREQ=997)
    assert user_box.report().weight("piece") < 1.5 * work


def need_rings(box):
    box.check(box.program("burn"), 0.1, preload=True, OUTPUT="trial")
    if box.report("trial").processes[0]["source"] != "perf":
        pytest.skip("perf cannot sample the kernel here")


@pytest.mark.parametrize("before", [[], ["rally"]])
def test_a_thread_that_wakes_in_step_with_the_tick_is_sampled(root_box, before):
    need_rings(root_box)
    work, used = switch(root_box, *before, "in_step")
    report = root_box.report()
    assert report.weight("in_step") == approx(used, rel=0.25)
    # perf's clock fires late after a wake-up, so the work also gets a part of the waking.
    assert report.weight("in_step", "piece") > 0.7 * work


def test_kernel_frames_of_a_thread_that_switches_often(root_box):
    def run(**settings):
        root_box.check(root_box.program("ping_pong"), 0.5, preload=True, **settings)
        return root_box.report()

    need_rings(root_box)
    in_kernel = [weight for frames, weight in run(SOURCE="perf").stacks
                 if "rally" in frames and any("pipe_" in frame for frame in frames)]
    assert sum(in_kernel) > 50e3
    assert "CPU timer" not in root_box.text()
    assert run().processes[0]["source"] == "perf", "it is back on its ring once it computes"
