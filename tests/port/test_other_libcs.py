"""The hosts and the true numbers, on each pair of a shim and a C library."""

import pytest

import hosts
import test_regions as regions
import test_true_numbers as numbers
import test_wall as wall
from harness import MODES
from platforms import PLATFORMS, case, skip_if_lacking
from test_hosts import DESCRIPTOR_HOSTS, NAMED_EVENTS, run
from truth import assert_weights

# These run each host on perf and on the timer; the others take the modes in turn.
THOROUGH = ("bundle-old-glibc", "native-musl")


def each_host(names):
    return pytest.mark.parametrize("platform, mode, name", [
        case(platform, mode, name)
        for platform in PLATFORMS for turn, name in enumerate(names)
        for mode in (("root", "denied") if platform in THOROUGH else [MODES[turn % len(MODES)]])])


@each_host(hosts.SOURCES)
def test_host(box_on, platform, mode, name):
    skip_if_lacking(platform, name)
    run(hosts.check_profiled, box_on(platform, mode), name)


@each_host(DESCRIPTOR_HOSTS)
def test_host_with_named_events(box_on, platform, mode, name):
    run(hosts.check_profiled, box_on(platform, mode), name, EVENTS=NAMED_EVENTS)


# A scenario, the modes that it suits, and its further arguments.
SCENARIOS = {
    "known": (numbers.test_known_answers, MODES, {}),
    "named": (numbers.test_known_answers, ["user"], {"EVENTS": NAMED_EVENTS + ",context-switches"}),
    "user-only": (numbers.test_time_that_a_user_only_source_misses_is_still_shown, ["user"]),
    "kernel": (numbers.test_root_sees_kernel_frames_below_the_caller, ["root"]),
    "no-false-zero": (numbers.test_hardware_event_is_never_a_false_zero, ["user"]),
    "short-threads": (numbers.test_threads_shorter_than_a_period_are_sampled_without_bias,
                      ["user"]),
    "killed": (numbers.test_killed_process_keeps_its_samples, ["root", "denied"]),
    "deep": (numbers.test_deep_stack_is_whole_when_allowed_and_marked_when_cut, ["denied"]),
    "handler": (numbers.test_stack_runs_through_the_hosts_signal_handler, ["root", "denied"]),
    "regions": (regions.test_counts_match_known_loops, ["root", "denied"]),
    "wall": (wall.test_cpu_and_wall_in_one_run_and_their_states, ["denied"]),
    "dl_reuse": (numbers.test_unloaded_library_keeps_its_own_time, ["denied"]),
} | {host: (numbers.test_process_that_exits_is_complete, ["denied"], host)
     for host in ("exit_raw", "main_exit", "end_while_busy", "exec_failed")}


@pytest.mark.parametrize("platform, mode, name", [
    case(platform, mode, name) for platform in (*THOROUGH, "bundle-musl")
    for name, (_, modes, *_) in SCENARIOS.items() for mode in modes])
def test_true_numbers(box_on, platform, mode, name):
    skip_if_lacking(platform, name)
    scenario, _, *arguments = SCENARIOS[name]
    scenario(box_on(platform, mode), *arguments)


@pytest.mark.parametrize("platform, mode", [
    case(platform, mode) for platform in PLATFORMS for mode in ("root", "denied")])
def test_stacks_run_through_libc(box_on, platform, mode):
    """musl has neither unwind tables nor frame pointers."""
    box = box_on(platform, mode)
    result = box.check(box.program("in_libc"), preload=True)
    report = box.report("-K")
    assert_weights(report, result)
    whole = [weight for frames, weight in report.sampled
             if "work" in frames and not frames[0].startswith("[")]
    assert sum(whole) > 0.97 * report.sampled_us
    assert report.weight("work", "format_and_sort", "compare") == report.weight("compare")
    assert report.weight("format_and_sort", "asprintf") > 0.1 * report.sampled_us


@pytest.mark.parametrize("platform", [case("bundle-old-glibc"), case("bundle-musl")])
def test_loader_run_as_a_command(box_on, platform):
    box = box_on(platform, "denied")
    loader = box.check("patchelf", "--print-interpreter", box.program("burn")).stdout.strip()
    box.check(loader, box.program("burn"), 0.1, preload=True)
    report = box.report()
    assert report.processes[0]["command"] == "burn"
    assert report.weight("main", "burn_cpu") > 70_000
