"""What the benchmarks share: the ways to run a command, and how figures are taken and shown."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(sys.argv[1]).resolve()
TOOL = BUILD / "pmushim"
STALL, THREADS = BUILD / "tests/bench/stall", BUILD / "tests/bench/threads"
SQLITE = ["sqlite3", ":memory:", f".read {ROOT}/mk/demo.sql"]
CLANG = ["clang++-22", "-O2", "-c", ROOT / "tests/bench/compile.cc", "-o", "compiled.o"]

# Each way to run a command: the words before it, and its variables.
ALONE = [], {}
SHIM = [], {"LD_PRELOAD": BUILD / "libpmushim.so"}
LEAST = [], {"LD_PRELOAD": BUILD / "tests/bench/least.so"}
GPERFTOOLS = [], {"LD_PRELOAD": "libprofiler.so.0", "CPUPROFILE": "gperftools.out",
                  "CPUPROFILE_FREQUENCY": "997"}
PERF = ["perf", "record", "-qN", "--no-bpf-event", "-o", "perf.data", "-F", "997", "--call-graph",
        "dwarf", "--"], {}

ONE_CORE = {max(os.sched_getaffinity(0))}


def shim_with(**settings):
    return [], SHIM[1] | {f"PMUSHIM_{name}": value for name, value in settings.items()}


def launched(words, way):
    """The way's variables reach only the command, and not the launcher that these words are."""
    return [*words, "env", *(f"{name}={value}" for name, value in way[1].items())], {}


def environment_of(way):
    return {"PATH": "/usr/bin:/bin", "HOME": Path.cwd()} | way[1]


def run(way, *command, cpus=None):
    return subprocess.run([*way[0], *command], env=environment_of(way), check=True, text=True,
                          capture_output=True, stdin=subprocess.DEVNULL,
                          preexec_fn=cpus and (lambda: os.sched_setaffinity(0, cpus)))


def number(way, *command):
    return float(run(way, *command, cpus=ONE_CORE).stdout)


def elapsed(way, *command):
    start = time.perf_counter()
    run(way, *command)
    return time.perf_counter() - start


def time_and_peak(way, *command):
    """Seconds, and the peak of resident bytes."""
    start = time.perf_counter()
    with subprocess.Popen([*way[0], *command], env=environment_of(way), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0, command
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def interleaved(rounds, **measures):
    """Takes each measure in turn, so that a noisy moment falls on all of them."""
    rows = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: [row[name] for row in rows] for name in measures}


def in_each_way(rounds, ways, measure):
    return interleaved(rounds, **{name: lambda way=way: measure(way) for name, way in ways.items()})


def less(values, base):
    return [value - statistics.median(base) for value in values]


def added(took):
    """Takes the figure named "alone" out of the others of its round."""
    return {name: [value - base for value, base in zip(values, took["alone"])]
            for name, values in took.items() if name != "alone"}


def spread(values):
    low, middle, high = statistics.quantiles(values, n=4) if len(values) > 1 else values * 3
    return "{} ({} to {})".format(*(f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
                                    for value in (middle, low, high)))


def show(title, unit, scale, ours, others, target=None, against=None):
    """Prints medians with quartiles. The target bounds our ratio to `against`, or our figure."""
    print(f"{title}, {unit}")
    for name, values in {"pmushim": ours, **others}.items():
        print(f"  {name:20} {spread([value * scale for value in values])}")
    if target:
        base = statistics.median(others[against]) if against else 1 / scale
        ratios = [value / base for value in ours]
        verdict = "met" if statistics.median(ratios) <= target else "MISSED"
        label = f"ratio to {against}: {spread(ratios)}; " if against else ""
        print(f"  {label}target {target:.3g}: {verdict}")


def make_words(count):
    """Writes a Makefile that runs `true` so many times, and returns the command."""
    Path("Makefile").write_text(f"all: $(shell seq {count})\n$(shell seq {count}):\n\t@true\n")
    return ["make", "-j2"]


def made_up(nodes_a_sample):
    def make(path, samples):
        library = run(ALONE, shutil.which("g++"), "-print-file-name=libstdc++.so").stdout.strip()
        with open(path, "wb") as file:
            subprocess.run([BUILD / "tests/bench/made_up", str(samples),
                            str(int(samples * nodes_a_sample)), library], stdout=file, check=True)
    return make


def fresh():
    shutil.rmtree("pmushim.data", ignore_errors=True)


def coverage():
    return json.loads(run(ALONE, TOOL, "report", "--format", "json").stdout)["coverage"]
