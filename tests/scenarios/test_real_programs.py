"""Runtimes, allocators and a debugger give the same output and status, with a true profile."""

import functools
import re
import subprocess

import pytest

import harness
from truth import assert_totals, assert_weights, rooted_share, weight_matching

pytestmark = pytest.mark.full

SOURCES = harness.ROOT / "tests/scenarios/sources"


@pytest.fixture(scope="module")
def build(stage):
    """Compiles a program once, where every mode can run it."""
    @functools.cache
    def compile_once(name, compiler, *arguments, **env):
        first, *rest = compiler.split()
        subprocess.run([harness.need(first), *rest, "-o", stage / name, *arguments], cwd=SOURCES,
                       env=dict(PATH=harness.PATH, HOME=stage, **env), check=True)
        (stage / name).chmod(0o755)
        return stage / name
    return compile_once


def same_as_alone(box, *command, beside="", first=False):
    """Returns the run and its report. `beside` is another library to preload."""
    alone = box.run(*command, env={"LD_PRELOAD": beside})
    assert alone.stdout and alone.status < 126, alone.stderr
    both = f"{beside} {box.shim}" if first else f"{box.shim} {beside}"
    result = box.run(*command, env={"LD_PRELOAD": both.strip()})
    assert (result.status, result.stdout, result.stderr) == (
        alone.status, alone.stdout, alone.stderr)
    return result, box.report()


def share(report, function):
    return weight_matching(report, function) / report.weight()


@pytest.mark.parametrize("runtime, source, function, least", [
    ("bash", "busy.sh", "execute_command", 0.7),
    ("python3", "busy.py", "_PyEval_EvalFrameDefault", 0.7),
    ("node", "busy.js", "v8::internal::", 0.2),
    ("java", "Busy.java", "JavaCalls::call", 0),
])
def test_runtime(box, runtime, source, function, least):
    script = box.copy(SOURCES / source)
    # Without this flag a JVM leaves a folder in /tmp.
    flags = ["-XX:-UsePerfData"] if runtime == "java" else []
    result, report = same_as_alone(box, harness.need(runtime), *flags, script)
    assert_weights(report, result, within=0.1)
    assert share(report, function) > least


def test_go_with_cgo(box, build):
    program = build("go-cgo", "go build", "busy.go", "busy_cgo.go", CGO_ENABLED="1")
    result, report = same_as_alone(box, program)
    assert_weights(report, result, within=0.1)
    assert share(report, "main.hot") > 0.3 and share(report, "hot_in_c") > 0.02


def test_go_pie_without_cgo(box, build):
    program = build("go-pie", "go build -buildmode=pie", "busy.go", CGO_ENABLED="0")
    result, report = same_as_alone(box, program)
    assert "bypasses libc" in box.text(), "says why there are no samples"
    assert "was killed" not in box.text()
    assert_totals(report, result, within=0.1)


def test_rust(box, build):
    result, report = same_as_alone(box, build("rust", "rustc -O", "busy.rs"))
    assert_weights(report, result, within=0.05)
    assert share(report, "busy::hot") > 0.9 and rooted_share(report) >= 0.98


@pytest.mark.parametrize("allocator, first", [
    ("", False), ("libjemalloc.so.2", False), ("libjemalloc.so.2", True),
    ("libtcmalloc_minimal.so.4", False), ("libtcmalloc_minimal.so.4", True)])
def test_cxx_that_throws(box, build, allocator, first):
    if box.run("true", env={"LD_PRELOAD": allocator}).stderr:
        pytest.skip(f"no {allocator}; see `make setup-full`")
    program = build("allocate", "g++ -O2 -pthread", "allocate.cc")
    result, report = same_as_alone(box, program, beside=allocator, first=first)
    assert_weights(report, result, within=0.05)
    assert share(report, "work::hot") > 0.9 and share(report, "__cxa_throw") > 0.05


@pytest.mark.parametrize("compiler", ["g++", "clang++-22"])
def test_address_sanitizer(box, build, compiler):
    program = build(f"asan-{compiler}", f"{compiler} -O1 -pthread -fsanitize=address",
                    "allocate.cc")
    result, report = same_as_alone(box, program)
    assert_totals(report, result, within=0.15)  # its leak check runs in a task of its own
    assert share(report, "work::hot") > 0.7

    faulty = box.profile(program, "read-freed-memory")
    assert faulty.status == 1 and "heap-use-after-free" in faulty.stderr


@pytest.mark.parametrize("preloaded", ["program", "both"])
def test_under_gdb(box, preloaded):
    def debug(*setup, **options):
        steps = [*setup, "break ok", "break burn_cpu", "run", "finish", "delete", "continue"]
        result = box.check(harness.need("gdb"), "-nx", "-batch", "-iex", "set debuginfod enabled 0",
                           *(f"-ex={step}" for step in steps), box.program("deep_stack"), **options)
        return re.findall(r"^Breakpoint \d+,|received signal \w+|^ok$|exited \w+", result.stdout,
                          re.M)

    alone = debug()
    if "exited normally" not in alone:
        pytest.skip("gdb cannot trace here")
    if preloaded == "both":
        assert debug(preload=True) == alone
    else:
        assert debug(f"set environment LD_PRELOAD={box.shim}") == alone
    assert box.report().weight("burn_cpu") > 0.2e6
