"""`pmushim report`: trees, sorting, filters, the terminal, and agreement with perf."""

import collections
import math
import os
import pty
import re
import termios

import pytest
from pytest import approx

import harness

SOURCES = harness.ROOT / "tests/scenarios/sources"


@pytest.fixture
def halves(one_box):
    one_box.check("gcc", "-O1", one_box.copy(SOURCES / "halves.c"), "-o", "halves")
    one_box.check("./halves", 0.25, preload=True)
    return one_box


def tree_under(text, function):
    return re.search(rf"^[ \d.%]+ halves +{function}\n(.*?)\n\n", text, re.M | re.S)[1]


@pytest.mark.parametrize("flags, function", [
    ("--stdio -g graph,0.5,caller", "main"),
    ("--stdio -g graph,0.5,callee", "do_work"),
    ("--no-children -g graph,0.5,caller", "do_work"),
    ("--no-children --call-graph=fractal,callee", "do_work"),
])
def test_each_caller_has_half(halves, flags, function):
    tree = tree_under(halves.text(*flags.split()), function)
    branches = re.findall(r"--([\d.]+)%--(do_...)$", tree, re.M)
    shares = {name: float(share) for share, name in branches}
    assert shares == approx({"do_foo": 50, "do_bar": 50}, abs=5)


def test_filters(halves):
    whole = halves.report()
    assert halves.report("-S", "do_foo").weight() == approx(whole.weight("do_foo"), abs=50)
    assert halves.report("--tid", whole.threads[0]["tid"]).weight() == whole.weight()
    for window in ("0,0.2", ",200ms", "0%-40%"):
        early = halves.report("--time", window)
        assert early.weight("do_foo") > 0 == early.weight("do_bar"), window
    rows = halves.report("-d", "libc*").json["functions"]
    assert {row["module"] for row in rows} == {"libc.so.6"}


def test_sort_keys_and_sample_counts(halves):
    [thread] = halves.report().threads
    text = halves.text("--sort", "tid,comm", "-n", "--no-children")
    assert re.search(rf"100.00% +{thread['samples']} +{thread['tid']}:halves +halves\n", text)


@pytest.mark.parametrize("flags, status, words", [
    ("--sort cpu", 2, "--help"),
    ("--rank 3-1", 2, "0,4-7"),
    ("--rank 0", 1, "no process"),
    ("--format xml", 2, "xml"),
    ("-g graph,sideways", 2, "graph,0.5,caller"),
    ("--time 3,1", 2, "FROM,TO"),
    ("--pid halves", 2, "--comms"),
    ("--bogus", 2, "--help"),
    ("-e cycles", 1, "not sampled"),
    ("--comms nobody", 1, "no thread"),
    ("--run other", 1, "other"),
    ("nowhere", 1, "nowhere"),
    ("halves.c", 1, "not a profile"),
    ("-o /dev/full", 1, "No space"),
])
def test_mistakes_are_explained(one_box, flags, status, words):
    one_box.copy(SOURCES / "halves.c")
    one_box.check("true", preload=True)
    result = one_box.tool("report", *flags.split())
    assert (result.status, result.stdout) == (status, "")
    assert words in result.stderr


def test_a_runs_own_folder_and_a_single_profile(halves):
    [run] = halves.output.iterdir()
    [profile] = run.glob("*.pmu")
    halves.check("true", preload=True)
    assert halves.report(run).stacks == halves.report("-i", profile).stacks != []


def test_running_process_is_not_called_killed(box):
    with box.start("sh", "-c", "echo ready; read line", preload=True, stdin=-1) as process:
        process.stdout.readline()
        assert "still running" in box.text()
        process.kill()
        process.wait()
    assert "did not finish" in box.text()
    assert "did not finish" in box.tool("report", "--format", "folded").stderr


def test_profile_of_version_1_opens_whole(one_box):
    report = one_box.report(one_box.copy("tests/profiles/version-1.pmu"))
    [process] = report.processes
    assert process["complete"] and process["command"] == "halves"
    assert report.json["coverage"]["samples"] == report.total("samples") > 100
    assert report.weight() * 1e3 == approx(report.total("cpu_ns"), rel=0.03)
    assert all(note.startswith("no names") for note in report.json["notes"])


def on_terminal(box, *arguments, **env):
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 100))
    with box.start(box.pmushim, "report", *arguments, stdout=slave, env={"TERM": "xterm", **env}):
        os.close(slave)
        screen = b""
        with open(master, "rb", buffering=0) as terminal, pytest.raises(OSError):
            while True:
                screen += terminal.read(4096)
    return screen.decode()


def test_colour_pager_and_one_screen(one_box):
    query = "SELECT count(DISTINCT value) FROM generate_series(1, 1000000)"
    one_box.check("sqlite3", ":memory:", query, preload=True)
    assert "\033" not in one_box.text() + on_terminal(one_box, NO_COLOR=1)
    screen = on_terminal(one_box)
    assert "\033[1m" in screen and 15 < len(screen.splitlines()) < 24
    assert on_terminal(one_box, "-g", PAGER="sed s/^/paged:/").startswith("paged:")


def perf_counts(box):
    """Samples by function, from perf's report."""
    text = box.check(*"perf report -i perf.data --stdio --no-inline --sort sym -n".split()).stdout
    counts = collections.Counter()
    for count, name in re.findall(r"^ +[\d.]+% +(\d+) +\[.\] (.*?) *(?:- +- *)?$", text, re.M):
        counts[name] += int(count)
    return counts


HEAVY_CXX = "#include <regex>\nbool f(const char *s) { return std::regex_match(s, std::regex(s)); }"


@pytest.mark.full
@pytest.mark.parametrize("command, source", [
    ("sqlite3 :memory:", (harness.ROOT / "mk/demo.sql").read_text()),
    ("clang++-22 -O2 -xc++ -c - -o out.o", HEAVY_CXX),
], ids=["sqlite3", "clang"])
def test_top_ten_agree_with_perf(root_box, command, source):
    """Both profile the same run, by clocks of their own."""
    harness.need(command.split()[0])
    perf = [harness.need("perf"), *"record -qN -o perf.data -e task-clock -F 1499 --".split()]
    root_box.check(*command.split(), preload=True, under=perf, input=source)
    theirs = perf_counts(root_box)
    ours = collections.Counter()
    for row in root_box.report().json["functions"]:
        ours[row["name"]] += row["samples"]
    scale = ours.total() / theirs.total()

    # Of a function's aliases the two may choose different ones, such as malloc and __libc_malloc.
    own = [name for name, _ in theirs.most_common() if re.match("sqlite3|llvm::|clang::", name)]
    assert len(own) >= 10
    for name in own[:10]:
        expected = theirs[name] * scale
        assert ours[name] == approx(expected, abs=5 * math.sqrt(ours[name] + expected) + 2), name
