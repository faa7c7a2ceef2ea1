"""Time in very short threads and processes lands once, and on the right function."""

from pytest import approx

from truth import assert_totals


def play(box, scene, **settings):
    return box.check(box.program("brief_tasks"), scene, preload=True, **settings)


def test_short_threads_of_two_lengths_keep_their_own_time(box):
    play(box, "mixed-threads")
    report = box.report()
    assert report.weight("medium") == approx(0.6e6, rel=0.25)
    # What the last few leave is not sampled; on a busy machine that can be many of them.
    assert report.weight("tiny") < 1.0e6
    assert report.sampled_us + report.gaps.get("[not sampled]", 0) > 1.1e6


def test_short_processes_are_not_inflated_at_a_high_rate(root_box):
    play(root_box, "short-processes", FREQ=10000)
    assert root_box.report().weight("burn_cpu") == approx(0.1e6, rel=0.4)


def test_children_of_concurrent_forks_have_whole_stacks(box):
    play(box, "concurrent-forks")
    report = box.report()
    assert report.weight("forker", "burn_cpu") == report.weight("burn_cpu") > 0.3e6


def test_a_jailed_child_has_totals_and_leaves_the_jail_empty(root_box):
    jail = root_box.mkdir(root_box.dir / "jail")
    result = play(root_box, "jailed-child")
    assert not list(jail.iterdir())
    assert_totals(root_box.report(), result)


def test_execs_past_the_size_cap_are_counted_once(box):
    result = play(box, "exec-twice", MAX_SIZE="4K")
    assert_totals(box.report(), result)


def test_the_parent_of_a_daemon_finishes(box):
    play(box, "daemon")
    processes = box.report().processes
    assert len(processes) == 2 and all(process["complete"] for process in processes)
    assert max(process["cpu_ns"] for process in processes) > 15e6
