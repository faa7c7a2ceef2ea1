"""The delay, the duration, pauses and the filter on programs measure just what they say."""

import time

import pytest
from pytest import approx

import phases

EDGE_US = 25e3  # a change is noticed at a thread's next sample


def test_ctl_pauses_samples_and_counts(box):
    with phases.running(box) as burn:
        first = burn("first", 0.2)
        box.check(box.pmushim, "ctl", "pause")
        burn("second", 0.3)
        box.check(box.pmushim, "ctl", "resume", box.output)
        third = burn("third", 0.2)
    report = box.report()
    assert report.weight("first") == approx(first, abs=EDGE_US)
    assert report.weight("second") < EDGE_US
    assert report.weight("third") == approx(third, abs=EDGE_US)
    assert report.cpu_ns / 1e3 == approx(first + third, abs=2 * EDGE_US)
    assert "paused for" in box.text()


def test_perf_counters_pause_too(root_box):
    with phases.running(root_box, EVENTS="cpu-clock,alignment-faults", PAUSED="yes") as burn:
        burn("first", 0.3)
        root_box.check(root_box.pmushim, "ctl", "resume")
        burn("second", 0.1)
    [thread] = [thread for thread in root_box.report().threads if thread["tid"]]
    # On a virtual machine perf's clock also counts stolen time.
    assert 0.07e9 < thread["counters"]["cpu-clock"]["value"] < 0.25e9


def test_each_resume_lasts_for_the_duration(box):
    with phases.running(box, PAUSED="yes", DURATION="1s") as burn:
        burn("first", 0.1)
        box.check(box.pmushim, "ctl", "resume")
        burn("second", 0.03)
        time.sleep(1)
        burn("third", 0.2)
    report = box.report()
    assert report.weight("first") == 0 and report.weight("third") < EDGE_US
    assert report.json["elapsed_ns"] == approx(1e9, rel=0.01)


def test_delay_counts_from_the_launch_in_every_process(box):
    script = 'echo first 0.02 | "$0" >/dev/null; sleep 3; echo second 0.2 | "$0"'
    result = box.check(box.pmushim, "record", "-D", 3000, "sh", "-c", script, box.program("phases"))
    report = box.report()
    assert report.weight("first") == 0
    assert report.weight("second") == approx(float(result.stdout), abs=EDGE_US)


def test_a_process_that_starts_in_a_pause_is_paused(box):
    script = '"$1" ctl pause; echo first 0.1 | "$0"; "$1" ctl resume; echo second 0.1 | "$0"'
    box.check("sh", "-c", script, box.program("phases"), box.pmushim, preload=True)
    report = box.report()
    assert report.weight("first") == 0 and report.weight("second") > 70e3


def test_an_order_does_not_reach_a_later_launch(one_box):
    one_box.check("true", preload=True, RUN="service")
    one_box.check(one_box.pmushim, "ctl", "pause")
    one_box.check(one_box.program("phases"), input="first 0.1\n", preload=True, RUN="service")
    assert one_box.report().weight("first") > 70e3


def test_stat_leaves_out_what_is_paused(one_box):
    result = one_box.check(one_box.pmushim, "stat", "-x,", "-e", "task-clock", "-D", "-1",
                           one_box.program("phases"), input="first 0.1\n")
    assert float(result.stderr.splitlines()[-1].split(",")[0]) == 0


@pytest.mark.parametrize("programs", ["phases", "ph*, nothing", "!sh,!dash,!cat"])
def test_only_the_named_programs_are_measured(box, programs):
    script = 'i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; cat /dev/null; cd /; ' \
             'echo first 0.1 | "$0"; exec "$0"'
    result = box.check("sh", "-c", script, box.program("phases"), input="second 0.1\n",
                       preload=True, PROGRAMS=programs)
    report = box.report()
    assert [process["command"] for process in report.processes] == ["phases"] * 2
    assert len(list(box.output.glob("*/*.pmu"))) == 2
    assert report.cpu_ns / 1e3 == approx(sum(map(float, result.stdout.split())), abs=EDGE_US)


def test_a_filter_that_matches_nothing_is_named(one_box):
    result = one_box.check(one_box.pmushim, "record", "--programs", "x", "true")
    assert "--programs" in result.stderr


@pytest.mark.parametrize("words, status, message", [
    (["ctl"], 2, "pause"),
    (["ctl", "stop"], 2, "pause"),
    (["ctl", "pause"], 1, "pmushim.data"),
    (["record", "--duration", "30", "true"], 2, "unit"),
    (["record", "--delay", "1s", "--paused", "true"], 2, "only one"),
])
def test_mistakes(one_box, words, status, message):
    result = one_box.tool(*words)
    assert result.status == status and message in result.stderr


@pytest.mark.parametrize("name", ["seccomp_inherited", "seccomp_later", "exec_every_way",
                                  "spawn_children"])
def test_a_program_that_is_left_out_is_not_harmed(one_box, name):
    result = one_box.profile(one_box.program(name), PROGRAMS="nothing")
    assert (result.status, result.stdout, result.stderr) == (0, "ok\n", "")
    assert not one_box.output.exists()


def test_a_program_that_is_left_out_may_forbid_our_calls(one_box):
    assert one_box.profile(one_box.program("deny_perf"), "usage", "true", PROGRAMS="x").status == 0
