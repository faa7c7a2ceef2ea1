"""node, Java and Python show their own functions, in stacks that reach the root."""

import json
import os
import platform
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
def fetch():
    """Fetches a runtime that Debian 12 lacks, where every mode can run it."""
    def program_of(package, version, name):
        prefix = folder / f"{package}-{version}"
        if not prefix.exists():
            program = shutil.which("micromamba") or pytest.skip(f"no micromamba, so no {package}")
            subprocess.run([program, "create", "--quiet", "--yes", "--prefix", prefix,
                            "--override-channels", "--channel", "conda-forge",
                            f"{package}={version}"], umask=0o022, check=True)
        return prefix / "bin" / name
    with harness.public_folder() as folder:
        yield program_of


@pytest.fixture(params=["3.12", "3.13", "3.14", "3.14t", "3.15"])
def python(request, fetch):
    package = "python-freethreading" if request.param.endswith("t") else "python"
    return fetch(package, request.param.rstrip("t"), "python3")


@pytest.fixture(params=["installed", "14", "20", "24"])
def any_node(request, fetch):
    is_installed = request.param == "installed"
    return harness.need("node") if is_installed else fetch("nodejs", request.param, "node")


def node():
    """V8 gives an inlined function no name of its own."""
    return [harness.need("node"), "--no-turbo-inlining", "--no-maglev-inlining"]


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


@pytest.mark.parametrize("tier", ["--opt", "--no-opt", "--no-opt --no-maglev"])
def test_short_javascript_functions_keep_their_callers(one_box, tier):
    _, report = record(one_box, *node(), *tier.split(), one_box.copy(SOURCES / "tiny_calls.js"))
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


@pytest.mark.parametrize("flags, settings", [
    (["--jitless"], {}), (["--no-opt", "--no-maglev", "--no-sparkplug"], {}),
    ([], {"CALL_GRAPH": "fp"})], ids=["jitless", "interpreted", "fp"])
def test_node_needs_only_the_preload(one_box, flags, settings):
    one_box.check(*node(), *flags, one_box.copy(SOURCES / "chain.js"), 0.6, preload=True,
                  **settings)
    assert seconds_in(one_box.report(), JAVASCRIPT) > 0.3


def test_each_window_has_its_names(one_box):
    one_box.check(*node(), one_box.copy(SOURCES / "chain.js"), 2.1, preload=True, ROTATE="1s")
    windows = [one_box.report(path) for path in one_box.output.glob("*/*/*.pmu")]
    assert sum(seconds_in(window, JAVASCRIPT) for window in windows) > 1.7
    assert seconds_in(one_box.report(), JAVASCRIPT) > 1.7


def test_node_without_a_call_graph(one_box):
    one_box.check(*node(), one_box.copy(SOURCES / "chain.js"), 0.6, preload=True, CALL_GRAPH="none")
    assert seconds_in(one_box.report(), "JS:hot ") > 0.3


def test_names_are_those_that_v8_gives(one_box, any_node):
    """Its perf map has no columns in old versions."""
    command = [any_node, "--no-turbo-inlining", one_box.copy(SOURCES / "shapes.js")]
    _, report = record(one_box, *command)
    assert_whole(report)
    pid = one_box.check(any_node, "--perf-basic-prof", "--interpreted-frames-native-stack",
                        *command[1:]).stdout
    path = Path(f"/tmp/perf-{int(pid)}.map")
    theirs = set(re.findall(r"(?m)^\S+ \S+ \w+:[~^+*]?'?(.* \S+shapes.js:.*)", path.read_text()))
    path.unlink()
    ours = {name.removeprefix("JS:").replace("(anonymous)", "")
            for frames, _ in report.stacks for name in frames if "shapes.js" in name}
    assert {name for name in ours if not {name, name.rpartition(":")[0]} & theirs} == set()
    assert {"method", "größe𝒳", "holder.assigned", "inWorker", "far", ""} <= {
        name.split(" ")[0] for name in ours}


def test_code_caches_pass_between_runs_with_and_without_us(one_box, any_node):
    """The source is withheld, as in a program that ships only bytecode."""
    program = """const source = "6 * 7", kept = process.argv[1];
if (!fs.existsSync(kept)) fs.writeFileSync(kept, new vm.Script(source).createCachedData());
const script = new vm.Script("0 * 0", {cachedData: fs.readFileSync(kept)});
console.log(script.cachedDataRejected, script.runInThisContext(), v8.cachedDataVersionTag())"""
    alone = one_box.check(any_node, "-e", program, "plain").stdout
    assert alone.startswith("false 42 ")
    for name in "plain", "ours":
        assert one_box.check(one_box.pmushim, "record", "-q", any_node, "-e", program,
                             name).stdout == alone
    assert one_box.check(any_node, "-e", program, "ours").stdout == alone


def test_the_report_names_the_flag_for_regular_expressions(one_box):
    command = ["-e", """console.log(process.pid);
for (const text = "ab".repeat(5e3); process.cpuUsage().user < 5e5;) /(a|b)+c/.test(text)"""]
    _, report = record(one_box, *node(), *command)
    assert seconds_in(report, r";JS:[^;]+\[eval\]:.*;\[regular expression\]") > 0.3
    assert_whole(report)
    assert "run node with --perf-basic-prof" in one_box.text()
    pid = one_box.check(*node(), "--perf-basic-prof", *command, preload=True).stdout
    Path(f"/tmp/perf-{int(pid)}.map").unlink()
    assert seconds_in(one_box.report(), "RegExp") > 0.3
    assert "--perf-basic-prof" not in one_box.text()


def test_webassembly_is_told_apart(one_box, any_node):
    """The module's one function counts its argument down."""
    _, report = record(one_box, any_node, "--no-turbo-inlining", "-e", """const bytes = Buffer.from(
    "0061736d0100000001050160017f0003020100070501016600000a10010e000340200041016b22000d000b0b",
    "hex");
function caller() { new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.f(1e9) }
caller()""")
    assert seconds_in(report, r";JS:caller .*;\[WebAssembly\]$") > 0.5 * report.weight() / 1e6
    assert_whole(report)


@pytest.fixture(scope="session")
def false_v8(stage):
    if platform.machine() != "x86_64" or len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two x86-64 CPUs")
    subprocess.run([harness.need("cc"), "-D_GNU_SOURCE", f"-I{harness.ROOT}", "-rdynamic",
                    "-pthread", "-o", stage / "false_v8", SOURCES / "false_v8.c"],
                   umask=0o022, check=True)
    return stage / "false_v8"


@pytest.mark.parametrize("version, is_read", [("11.3", True), ("99.0", False)])
def test_memory_may_vanish_while_it_is_read(box, false_v8, version, is_read):
    box.check(false_v8, preload=True, env={"V8_VERSION": version}, FREQ=20000)
    [profile] = box.output.glob("*/*.pmu")
    assert (b"reads_frames" in profile.read_bytes()) == is_read


@pytest.mark.parametrize("answer", ["errno", "kill"])
def test_names_where_process_vm_readv_is_forbidden(one_box, answer):
    one_box.check(*node(), one_box.copy(SOURCES / "chain.js"), 0.6, preload=True,
                  under=[one_box.program("deny_perf"), f"{answer}-copies"])
    assert seconds_in(one_box.report(), JAVASCRIPT) > 0.3


def assert_only_sampled_names(box, stem, least):
    """Each function has a number, and is told from those that had its address before."""
    sampled = {name for frames, _ in box.report().stacks for name in frames if stem in name}
    stored = {number for path in box.output.glob("*/*.pmu")
              for number in re.findall(stem.encode() + rb"\d+", path.read_bytes())}
    assert len(stored) == len(sampled) > least


def test_node_that_generates_code_without_end(one_box):
    record(one_box, *node(), "-e", """for (let i = 0; i < 30000; i++)
    eval(`(function made${i}(x) { while (x < ${i % 1000 ? 1 : 1e7}) x++ })`)(0)""")
    assert_only_sampled_names(one_box, "made", 25)


def test_python_that_generates_code_without_end(one_box, python):
    _, report = record(one_box, python, "-c", """for i in range(30000):
    scope = {}
    exec(f"def made{i}(): sum(range({1 if i % 1000 else 10**6}))", scope)
    scope.pop(f"made{i}")()""")
    assert_only_sampled_names(one_box, "made", 25)
    assert seconds_in(report, r"made\d*000:") > 0.8 * seconds_in(report, "made")


def test_python(box, python):
    output, report = record(box, python, "-I", box.copy(SOURCES / "chain.py"), 0.4)
    assert output == "done\n"
    assert seconds_in(report, PYTHON) > 0.3
    assert seconds_in(report, PYTHON + "$") > 0.02, "interpreting is the function's own time"
    assert_whole(report)


def test_python_that_forks(one_box, python):
    _, report = record(one_box, python, one_box.copy(SOURCES / "chain.py"), 0.4, "fork")
    assert seconds_in(report, PYTHON) > 0.3
    assert_whole(report)


def test_python_and_native_frames_take_turns(one_box, python):
    _, report = record(one_box, python, "-c", """def größe(n): return sum(range(n))
def 外(): sorted([10**6] * 30, key=größe)
外()""")
    pattern = r";py::<module>:<string>;py::外:<string>;[^:]*list_sort[^:]*;py::größe:<string>;\w"
    assert seconds_in(report, pattern) > 0.9 * seconds_in(report, "größe") > 0


def test_short_python_calls_keep_their_callers(one_box, python):
    _, report = record(one_box, python, "-c", """def outer():
    for _ in range(20): list(map(lambda x: x, range(10**5)))
outer()""", FREQ=5000)
    assert seconds_in(report, "py::outer:.*;map_next") > 0.99 * seconds_in(report, ";map_next") > 0


def test_blocked_threads_have_their_functions(one_box, python):
    one_box.check(python, "-c", """import threading, time
def first(): time.sleep(0.4)
def second(): time.sleep(0.4)
for each in first, second: threading.Thread(target=each).start()""", preload=True, SAMPLE="wall")
    for name in "first", "second":
        assert 0.3 < seconds_in(one_box.report(), f"py::Thread.run:.*;py::{name}:") < 0.7


def test_blocked_node_has_its_functions(one_box):
    one_box.check(*node(), "-e", """function nap() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400) } nap()""",
                  preload=True, SAMPLE="wall")
    assert seconds_in(one_box.report(), ";JS:nap ") > 0.3


def test_python_recurses_as_deep_as_ever(one_box, python):
    program = """import sys
def down(depth): return down(depth - 1) + 1 if depth else sum(range(10**7)) * 0
sys.setrecursionlimit(10**6)
print(down(3000), down(100000))"""
    output, report = record(one_box, python, "-c", program)
    assert output == "3000 100000\n"
    depths = {(frames[0], frames.count("py::down:<string>")) for frames, _ in report.stacks}
    assert ("_start", 3001) in depths and max(depth for _, depth in depths) > 4000


def test_python_may_use_its_own_trampolines(one_box, python):
    one_box.copy(SOURCES / "chain.py")
    command = [python, "-c", """import os, sys
print(sys.is_stack_trampoline_active(), sorted(os.listdir("/proc/self/fd")))
sys.activate_stack_trampoline("perf")
print(sys.is_stack_trampoline_active())
import chain
sys.deactivate_stack_trampoline()
os.unlink(f"/tmp/perf-{os.getpid()}.map")"""]
    alone = one_box.check(*command, 0).stdout
    output, report = record(one_box, *command, 0.4)
    assert output == alone
    assert seconds_in(report, r";py::main:[^;]+;[^:]*py::outer:[^;]+;[^:]*py::hot:[^:]+$") > 0.3
    assert not seconds_in(report, "py::outer:.*py::outer:")
    assert_whole(report)


def test_python_has_names_where_no_code_can_be_made(one_box, python):
    program = """import ctypes, os, sys
if ctypes.CDLL(None).prctl(65, 1, 0, 0, 0): sys.exit(print("no MDWE"))
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])"""
    output, report = record(one_box, python, "-c", program, one_box.copy(SOURCES / "chain.py"), 0.4)
    if output == "no MDWE\n":
        pytest.skip("the kernel has no PR_SET_MDWE")
    assert seconds_in(report, PYTHON) > 0.3


def test_an_exec_leaves_no_map(one_box, python):
    result = one_box.check(python, "-c", "import os; os.execlp('sh', 'sh', '-c', 'echo $$')",
                           preload=True, JIT="enable")
    assert not Path(f"/tmp/perf-{int(result.stdout)}.map").exists()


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
