"""`top` and `report --tui`."""

import contextlib
import os
import re
import subprocess

import pytest
from pytest import approx

import harness
from terminal import terminal
from test_servers import cpu_us, port, wait_until_listening  # noqa: F401

QUICKLY = ["-d", "0.1"]
LONG_WINDOW = [*QUICKLY, "--recent", "1h"]


@contextlib.contextmanager
def cued(box, **options):
    """Yields on_cue, once it runs, with a method cue(line)."""
    with box.start(box.program("on_cue"), preload=True, stdin=subprocess.PIPE, **options) as host:
        def cue(line):
            print(line, file=host.stdin, flush=True)
            assert host.stdout.readline() == "done\n"
        host.cue = cue
        cue("")
        yield host


def row(name):
    return rf"%.* {re.escape(name)}$"


def shares(screen):
    """Each function's self and total."""
    rows = re.findall(r"^ +([\d.]+)% +([\d.]+)% .*  (\S.*)$", screen, re.M)
    return {name: (float(own), float(total)) for own, total, name in rows}


def test_follows_a_program_from_its_past_to_its_end(box):
    with cued(box) as host:
        host.cue("first")
        with terminal(box, "top", *LONG_WINDOW) as screen:
            screen.wait("on_cue  1 process, 1 thread .* running  last")
            host.cue("second")
            screen.wait(row("do_second"), rf"{host.pid}  on_cue", without="do_first")
            screen.press("w")
            screen.wait("running  whole run", row("do_first"), row("do_second"))
            screen.press("w")
            screen.wait("running  last", without="do_first")
            host.communicate()
            last = shares(screen.wait("ended  whole run", row("do_first"), "q quit"))
            screen.quit()
    reported = shares(box.text())
    for name in "do_first", "do_second", "main":
        assert last[name] == approx(reported[name], abs=1)


def test_old_samples_leave_the_window(one_box):
    with cued(one_box) as host, terminal(one_box, "top", *QUICKLY, "--recent", "0.3") as screen:
        screen.wait("running")
        host.cue("first")
        screen.press("w")
        screen.wait(row("do_first"))
        screen.press("w")
        screen.wait("No samples in this time", r"CPU 0\.0%", r"page-faults 0/s")


def test_a_pid_brings_its_descendants_and_no_others(box):
    with cued(box, RUN="one") as other, cued(box, RUN="one") as host:
        with terminal(box, "top", "-p", host.pid, *LONG_WINDOW) as screen:
            screen.wait("1 process, 1 thread")
            other.cue("first")
            host.cue("fork")
            assert "do_first" not in screen.wait("2 processes, 2 threads", row("do_child"))
            os.killpg(host.pid, 9)
            screen.wait("did not finish  whole run", row("do_child"))


def test_a_pid_whose_files_only_it_can_see(root_box):
    hidden = root_box.mkdir(root_box.dir / "hidden")
    apart = ["unshare", "-m", "sh", "-c", f'mount -t tmpfs none {hidden} && exec "$@"', "sh"]
    if root_box.run(*apart, "true").status != 0:
        pytest.skip("cannot mount in a namespace")
    with cued(root_box, under=apart, OUTPUT=hidden / "data") as host:
        host.cue("first")
        with terminal(root_box, "top", "-p", host.pid, "--whole", *QUICKLY) as screen:
            screen.wait("running", row("do_first"))
            assert not list(hidden.iterdir())
            host.communicate("second\n")
            screen.wait("ended", row("do_second"))


def test_follows_a_program_from_window_to_window(one_box):
    with cued(one_box, ROTATE="1s") as host, terminal(one_box, "top", *LONG_WINDOW) as screen:
        screen.wait("running")
        host.cue("first")
        while len(list(one_box.output.glob("*/*/*.pmu"))) < 3:
            host.cue("first")
        host.cue("second")
        screen.wait("1 process, 1 thread .* running", row("do_first"), row("do_second"))


def test_a_pause_is_not_shown_as_idleness(one_box):
    with cued(one_box, PAUSED=1) as host, terminal(one_box, "top", *LONG_WINDOW) as screen:
        host.cue("first")
        screen.wait("measuring is paused")
        one_box.check(one_box.pmushim, "ctl", "resume")
        host.cue("second")
        screen.wait("running  last", row("do_second"))


def test_names_stay_text_and_in_their_columns(one_box):
    with cued(one_box) as host:
        host.cue("thread \033[2J%s\a")
        host.cue("thread 日本語")
        with terminal(one_box, "top", *QUICKLY) as screen:
            # Each of the three characters takes two columns.
            screen.wait(r"  \\x1b\[2J%s\\x07 {18}0 ", "  日本語 {25}0 ")
            screen.press("Tab", "/", "本x", "BSpace", "Enter")
            screen.wait("日本語", "^ /本 ", without="x1b")
        with terminal(one_box, "top", *QUICKLY, env=["LC_ALL=C"]) as screen:
            assert screen.wait(r"\\xe6\\x97").isascii()


@pytest.mark.parametrize("harm, words", [(lambda path: os.truncate(path, 100), "is truncated"),
                                         (os.unlink, "is gone")])
def test_a_profile_that_shrinks_or_goes(one_box, harm, words):
    with cued(one_box) as host:
        host.cue("first")
        with terminal(one_box, "top", *QUICKLY) as screen:
            screen.wait("running")
            [path] = one_box.output.glob("*/*.pmu")
            harm(path)
            screen.wait("whole run", row("do_first"))
            screen.press("i")
            screen.wait(words.replace(" ", r"\s+"))
            screen.quit()


def test_browsing_a_finished_run(one_box):
    one_box.profile(one_box.program("two_halves"), 0.1, 0.2)
    with terminal(one_box, "report", "--tui") as screen:
        shown = screen.wait("two_halves  1 process, 2 threads .* ended", "task-clock", "q quit")
        assert shares(shown)["do_second"] == shares(one_box.text())["do_second"]
        screen.press("/", "DO_SEC", "Enter")
        screen.wait(row("do_second"), without="do_first")
        screen.press("Enter")
        screen.wait(rf"Called by\n.*{row('main')}")
        screen.press("Down", "Enter")
        screen.wait(rf"Calls\n.*{row('do_second')}\n.*{row('do_first')}")
        screen.press("Left", "Left", "Left")
        screen.wait(row("do_first"), "Tid", without="Called by")
        screen.press("Tab", "Down", "Enter")
        screen.wait(r"in thread =</script>\\x1b", "<img src=x", without="do_second")
        screen.resize(30, 5)
        screen.wait(r"^ +Self  Function\n.*\.\.\.$", "q quit")
        screen.resize(1, 1)
        screen.resize(120, 40)
        screen.wait("Self time", r"\A(.*\n){39} q quit")
        screen.quit()


def test_switching_events(root_box):
    root_box.profile(root_box.program("burn"), 0.05, SAMPLE="cpu,page-faults")
    with terminal(root_box, "report", "--tui") as screen:
        screen.wait("^ cpu: ", "Self time")
        screen.press("e")
        screen.wait("^ page-faults: ", "Self count")


def test_plain_text_without_a_terminal(box):
    with cued(box) as host:
        host.cue("first")
        box.profile("true")  # a newer run, which has ended
        once = box.check(box.pmushim, "top", "--whole")
        thrice = box.check(box.pmushim, "top", *QUICKLY, "-n", 3)
    assert "not a terminal" in once.stderr and "\033" not in once.stdout
    assert re.search("on_cue .* running  whole run", once.stdout)
    assert shares(once.stdout)["do_first"][1] > 50
    assert (thrice.stdout.count("running  last"), thrice.stderr) == (3, "")
    instead = box.check(box.pmushim, "report", "--tui")
    assert "not a terminal" in instead.stderr and instead.stdout.startswith("Profile of")


@pytest.mark.parametrize("name, words", [("dumb", "cannot move"), ("unheard-of", "does not know")])
def test_terminals_that_cannot_draw(one_box, name, words):
    one_box.profile(one_box.program("burn"), 0.05)
    with terminal(one_box, "top", env=[f"TERM={name}"]) as screen:
        screen.wait("^status 0")
        assert words in screen.tmux("capture-pane", "-p", "-J", "-S", "-")


@pytest.mark.parametrize("arguments, status, words", [
    ([], 1, "pmushim record"),
    (["-p", os.getpid], 1, "is not writing a profile"),
    (["-p", 2**31 - 1], 1, "there is no process"),
    (["-p", "1,2"], 2, "not one process ID"),
    (["-p", 1, "folder"], 2, "give either"),
    (["-d", "0"], 2, "from 10ms"),
    (["--recent", "soon"], 2, "from 10ms"),
    (["--time", "1,2"], 2, "--recent"),
], ids=range(8))
def test_mistakes(one_box, arguments, status, words):
    result = one_box.tool("top", *(word() if callable(word) else word for word in arguments))
    assert (result.status, result.stdout) == (status, "") and words in result.stderr


@pytest.mark.full
def test_redis_under_load(box, port):  # noqa: F811
    with box.start(harness.need("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save",
                   "", "--loglevel", "warning", preload=True) as server:
        wait_until_listening(server, port)
        with terminal(box, "top", "-p", server.pid, *LONG_WINDOW) as screen:
            screen.wait("redis-server .* running", "bio_close_file")
            before = cpu_us(server.pid)
            with box.start("timeout", 300, harness.need("redis-benchmark"), "-h", "127.0.0.1",
                           "-p", port, "-l", "-q", "-t", "lpush,lrange_100",
                           stdout=subprocess.DEVNULL):
                screen.wait(r"^ cpu: [1-9]\.\d+ s", r"context-switches [1-9]")
                screen.press("/", "processCommand", "Enter")
                screen.wait(row("processCommand"))
                screen.press("Escape")
                screen.wait("q quit", without="^ /")
                screen.press("/", "aeMain", "Enter")
                assert shares(screen.wait(row("aeMain"), "^ /aeMain "))["aeMain"][1] > 80
                screen.press("Enter")
                screen.wait(rf"Called by\n.*{row('main')}", "Calls")
            used = cpu_us(server.pid) - before
            box.check("redis-cli", "-h", "127.0.0.1", "-p", port, "shutdown", "nosave")
            assert server.wait(harness.TIMEOUT) == 0
            screen.wait("ended  whole run")
            screen.press("w")
            shown = screen.wait("ended  last", r"^ cpu: [\d.]+ s")
            screen.quit()
    seconds = float(re.search(r"^ cpu: ([\d.]+) s", shown, re.M)[1])
    assert seconds * 1e6 == approx(used, rel=0.1, abs=0.15e6)
