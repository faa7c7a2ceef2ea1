"""node, Java and Python show their own functions, in stacks that reach the root."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import harness
from truth import rooted_share

pytestmark = pytest.mark.full

SOURCES = harness.ROOT / "tests/scenarios/sources"
JAVA = ["-XX:-UsePerfData"]  # else a JVM leaves a folder in /tmp


@pytest.fixture(scope="session")
def python_of():
    """Fetches a Python that Debian 12 lacks, where every mode can run it."""
    def fetch(version):
        prefix = folder / version
        if not prefix.exists():
            program = shutil.which("micromamba") or pytest.skip(f"no micromamba, so no {version}")
            subprocess.run([program, "create", "--quiet", "--yes", "--prefix", prefix,
                            "--override-channels", "--channel", "conda-forge", f"python={version}"],
                           umask=0o022, check=True)
        return prefix / "bin/python3"
    with harness.public_folder() as folder:
        yield fetch


def node():
    """V8 gives an inlined function no name of its own."""
    return [harness.need("node"), "--no-turbo-inlining"]


def record(box, *command, status=0, **options):
    """Returns the output and the report. Nothing but the profile may be left behind."""
    before = set(box.dir.iterdir())
    result = box.tool("record", "-q", "--", *command, **options)
    assert (result.status, result.stderr) == (status, "")
    assert set(box.dir.iterdir()) <= before | {box.output}
    report = box.report()
    assert not [process for process in report.processes
                if Path(f"/tmp/perf-{process['pid']}.map").exists()]
    return result.stdout, report


def seconds_in(report, pattern):
    """Of the stacks that match, with ; between their frames."""
    return sum(weight for frames, weight in report.stacks
               if re.search(pattern, ";".join(frames))) / 1e6


def assert_whole(report, least=0.97):
    assert rooted_share(report) > least
    assert report.weight("[generated code]") < 0.02 * report.weight()


JAVASCRIPT = r";JS:main \S+chain.js:\d[^;]*;JS:outer [^;]+;JS:hot "
PYTHON = r";py::main:\S+?chain.py;.*py::outer:\S+?chain.py;.*py::hot:[^;]+"


def test_node(box):
    command = [*node(), box.copy(SOURCES / "chain.js"), 0.6]
    output, report = record(box, *command)
    assert output == box.check(*command[:-1], 0).stdout
    assert seconds_in(report, JAVASCRIPT) > 0.3
    assert len({name for frames, _ in report.stacks for name in frames if "JS:hot" in name}) == 1
    assert_whole(report)


@pytest.mark.parametrize("tier", ["--opt", "--no-opt"])
def test_short_javascript_functions_keep_their_callers(one_box, tier):
    _, report = record(one_box, *node(), tier, one_box.copy(SOURCES / "tiny_calls.js"))
    whole = seconds_in(report, "JS:four [^;]+;JS:three [^;]+;JS:two [^;]+;JS:one ")
    assert whole > 0.8 * seconds_in(report, "JS:one ") > 0


def test_node_under_npm_with_options_of_its_own(one_box):
    one_box.copy(SOURCES / "chain.js")
    script = f"NODE_OPTIONS=--no-warnings {' '.join(node())} chain.js"
    one_box.write("package.json", json.dumps({"scripts": {"go": script}}))
    _, report = record(one_box, harness.need("npm"), "run", "--no-update-notifier", "--cache",
                       one_box.tmp, "go", 0.6)
    assert seconds_in(report, JAVASCRIPT) > 0.3
    assert_whole(report)


def test_node_that_is_killed(one_box):
    _, report = record(one_box, *node(), one_box.copy(SOURCES / "chain.js"), 0.6,
                       "SIGKILL", status=137)
    assert seconds_in(report, JAVASCRIPT) > 0.3


def test_nodes_own_jitdump(one_box):
    one_box.profile(*node(), "--perf-prof", "--interpreted-frames-native-stack",
                    one_box.copy(SOURCES / "chain.js"), 0.6)
    [dump] = one_box.dir.glob("jit-*.dump")
    dump.unlink()
    assert seconds_in(one_box.report(), JAVASCRIPT) > 0.3


def test_node_without_a_compiler_still_runs(one_box):
    command = [harness.need("node"), "--jitless", "--no-expose-wasm", "-p", "6 * 7"]
    assert record(one_box, *command)[0] == "42\n"


def test_node_runs_when_its_map_is_another_users(user_box):
    if not harness.IS_ROOT:
        pytest.skip("not run as root")
    script = f"echo $$; read line; exec {harness.need('node')} -p '6 * 7'"
    with user_box.start("sh", "-c", script, preload=True, JIT="enable", stdin=-1) as process:
        planted = Path(f"/tmp/perf-{int(process.stdout.readline())}.map")
        planted.write_text("")
        try:
            assert process.communicate("\n", harness.TIMEOUT) == ("42\n", "")
        finally:
            planted.unlink()
    assert f"{planted} is another user's" in user_box.text()


def test_the_report_names_the_missing_flag(one_box, python_of):
    one_box.profile(*node(), one_box.copy(SOURCES / "chain.js"), 0.3)
    assert "--perf-basic-prof" in one_box.text()
    one_box.check(one_box.pmushim, "record", "--jit", "read", python_of("3.12"),
                  one_box.copy(SOURCES / "chain.py"), 0.1)
    assert "-X perf" in one_box.text() and "py::" not in one_box.text()


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_python(box, python_of, version):
    output, report = record(box, python_of(version), "-I", box.copy(SOURCES / "chain.py"), 0.4)
    assert output == "done\n"
    assert seconds_in(report, PYTHON) > 0.3
    assert seconds_in(report, PYTHON + "$") > 0.02, "interpreting is the function's own time"
    assert_whole(report)


def test_python_that_forks(one_box, python_of):
    _, report = record(one_box, python_of("3.12"), one_box.copy(SOURCES / "chain.py"), 0.4, "fork")
    assert seconds_in(report, PYTHON) > 0.3
    assert_whole(report)


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_python_recurses_as_deep_as_ever(one_box, python_of, version):
    program = """import sys, threading
def down(depth): return depth and down(depth - 1) + 1
sys.setrecursionlimit(10**6)
print(down(100000))
threading.stack_size(1 << 17)
threading.Thread(target=lambda: print(down(50000))).start()"""
    # -X dev checks every allocation.
    assert record(one_box, python_of(version), "-X", "dev", "-c", program)[0] == "100000\n50000\n"


@pytest.mark.parametrize("version", ["3.12", "3.13"])
def test_pythons_map_stays_out_of_the_programs_files(one_box, python_of, version):
    program = """import os, tempfile
print(os.open("/dev/null", 0))
os.closerange(3, 1024)
(lambda: 1)()
file = tempfile.TemporaryFile()
for fd in range(file.fileno() + 1, 600): os.dup2(file.fileno(), fd)
(lambda: 2)()
print(os.fstat(file.fileno()).st_size)"""
    command = [python_of(version), "-c", program]
    assert record(one_box, *command)[0] == one_box.check(*command).stdout


def test_python_runs_where_no_code_can_be_made(one_box, python_of):
    program = """import ctypes, os, sys
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(print("no MDWE"))
os.execv(sys.executable, [sys.executable, "-c", "print('ok')"])"""
    output, _ = record(one_box, python_of("3.12"), "-c", program)
    if output == "no MDWE\n":
        pytest.skip("the kernel has no PR_SET_MDWE")
    assert output == "ok\n"


def test_forked_python_does_not_open_what_lies_at_its_map(one_box, python_of):
    program = """import functools, os
paths = map("/tmp/perf-{}.map".format, map(os.readlink, ["/proc/self"]))
os.register_at_fork(after_in_child=functools.partial(list, map(os.mkfifo, paths)))
if not os.fork(): os._exit((lambda: 0)())
print(os.wait()[1])"""
    assert record(one_box, python_of("3.12"), "-c", program)[0] == "0\n"


def test_node_keeps_the_log_that_it_is_asked_for(one_box):
    one_box.check(one_box.pmushim, "record", "-q", "--", *node(), "--log_deopt", "-p", "1")
    assert list(one_box.dir.glob("*v8.log"))


def test_a_scripts_own_flags_leave_no_log(one_box):
    script = one_box.write("empty.js", "")
    one_box.check(one_box.pmushim, "record", "-q", "--", *node(), script, "--loglevel", "warn")
    assert not list(one_box.dir.glob("*v8.log"))


def test_debians_python_runs_as_ever(one_box):
    script = one_box.copy(SOURCES / "chain.py")
    output, report = record(one_box, harness.need("python3"), script, 0.2)
    assert output == "done\n" and rooted_share(report) > 0.97


@pytest.fixture(scope="session")
def classes(stage):
    subprocess.run([harness.need("javac"), f"-J{JAVA[0]}", "-d", stage, SOURCES / "Chain.java"],
                   umask=0o022, check=True)
    return stage


JAVA_CALLS = r";Chain.main;Chain\$\$Lambda.run;Chain.lambda\$main\$0;Chain.outer;Chain.hot"


def assert_java(report, pattern):
    assert seconds_in(report, pattern) > 0.7 * seconds_in(report, "Chain.main") > 0
    assert_whole(report)


def test_java(box, classes):
    command = [harness.need("java"), *JAVA, "-cp", classes, "Chain", 150]
    output, report = record(box, *command)
    assert output == box.check(*command).stdout
    assert_java(report, JAVA_CALLS + ";Chain.step")


@pytest.mark.parametrize("flag, rounds", [("-Xint", 15), ("-XX:TieredStopAtLevel=1", 150)])
def test_java_needs_only_the_preload(one_box, classes, flag, rounds):
    one_box.check(harness.need("java"), *JAVA, flag, "-cp", classes, "Chain", rounds, preload=True)
    assert_java(one_box.report(), JAVA_CALLS)


def test_javac(one_box):
    _, report = record(one_box, harness.need("javac"), f"-J{JAVA[0]}", "-d", one_box.tmp,
                       *(one_box.copy(path) for path in SOURCES.glob("*.java")))
    in_javac = seconds_in(report, r"com\.sun\.tools\.javac")
    under_main = seconds_in(report, r"JavaMain;.*;com\.sun\.tools\.javac\.Main\.main;")
    assert under_main > 0.9 * in_javac > 0
    assert_whole(report)
