"""Measures pmushim beside the floor, perf and gperftools. docs/performance.md has the method.

Usage: bench.py BUILD [ROW...]
"""

import os
import re
import sys
import tempfile
from pathlib import Path

import commands
import in_the_host
import whole_runs
from measure import (ALONE, BUILD, CLANG, LEAST, GPERFTOOLS, PERF, SHIM, SQLITE, STALL, THREADS,
                     TOOL, added, coverage, elapsed, fresh, in_each_way, interleaved, less,
                     made_up, number, run, shim_with, show, time_and_peak)


def stall():
    took = interleaved(15, floor=lambda: number(ALONE, STALL, "0.5", "floor"),
                       signal=lambda: number(ALONE, STALL, "0.5", "signal"),
                       ours=lambda: number(SHIM, STALL, "0.5"),
                       perf=lambda: number(PERF, STALL, "0.5"),
                       gperftools=lambda: number(GPERFTOOLS, STALL, "0.5"))
    took["with an empty handler"] = took.pop("signal")
    show("stall per sample, 66 frames", "µs", 1e-3, took.pop("ours"), took, 1.3, "floor")


def start():
    ways = {"alone": ALONE, "ours": SHIM, "floor": LEAST, "gperftools": GPERFTOOLS}
    took = in_each_way(200, ways, lambda way: elapsed(way, "true"))
    more = added(took | {"perf": [elapsed(PERF, "true") for _ in range(3)]})
    show("added start-up and exit", "ms", 1e3, more.pop("ours"), more, 1 / 6, "gperftools")


def threads():
    def cost(way, *floor):
        return lambda: number(way, THREADS, "short", "20000", *floor)
    more = added(interleaved(15, alone=cost(ALONE), ours=cost(SHIM), perf=cost(PERF),
                             kept=cost(shim_with(SOURCE="perf")), floor=cost(ALONE, "clock"),
                             timers=cost(ALONE, "timers")))
    more["the floor, on timers"] = more.pop("timers")
    more["with SOURCE=perf"], more["  its floor"] = more.pop("kept"), more.pop("floor")
    show("added per short thread", "µs", 1e-3, more.pop("ours"), more, 1 / 2, "perf")


def size():
    def ours(command):
        fresh()
        run(SHIM, *command)
        stored = sum(path.stat().st_size for path in Path("pmushim.data").glob("*/*"))
        return stored / coverage()["samples"]

    def theirs(command):
        totals = re.findall(r"bytes = (\d+)/\d+/(\d+)", run(GPERFTOOLS, *command).stderr)
        samples, stored = max((int(samples), int(stored)) for samples, stored in totals)
        return stored / samples

    for command in SQLITE, CLANG:
        took = interleaved(3, ours=lambda: ours(command), gperftools=lambda: theirs(command))
        show(f"profile per sample, {command[0]}", "bytes", 1, took.pop("ours"), took, 1 / 2,
             "gperftools")


def roots():
    def cut_share():
        fresh()
        run(SHIM, *CLANG)
        found = coverage()
        return found["cut_stacks"] / found["samples"]
    show("stacks that miss the root, clang++", "%", 100, [cut_share() for _ in range(3)], {}, 0.1)


def report():
    fresh()
    run(SHIM, *CLANG)
    run(PERF, *CLANG)
    took = interleaved(7, ours=lambda: elapsed(ALONE, TOOL, "report"),
                       perf=lambda: elapsed(ALONE, "perf", "report", "-i", "perf.data", "--stdio",
                                            "--no-inline"))
    show("text report, clang++", "ms", 1e3, took.pop("ours"), took, 1 / 5, "perf")


def big_report():
    def cost(name):
        return time_and_peak(ALONE, TOOL, "report", name)

    for shape, nodes_a_sample in ("few nodes", 0.02), ("many nodes", 0.6):
        for name, samples in ("small.pmu", 10**6), ("large.pmu", 10**7):
            made_up(nodes_a_sample)(name, samples)
        took = interleaved(5, small=lambda: cost("small.pmu"), large=lambda: cost("large.pmu"))
        for i, (unit, scale, target) in enumerate([("s", 1, 2), ("MB", 1e-6, 500)]):
            show(f"report of 10 million made-up samples, {shape}", unit, scale,
                 [each[i] for each in took["large"]],
                 {"10 × 1M": [10 * each[i] for each in took["small"]]}, target)


def memory():
    def resident(way, kind, count, seconds):
        return [float(run(way, THREADS, kind, count, seconds).stdout) -
                float(run(ALONE, THREADS, kind, count, "0").stdout) for _ in range(3)]
    one = resident(SHIM, "live", "1", "0.5")
    show("added resident memory, one thread", "MB", 1e-6, one,
         {"gperftools": resident(GPERFTOOLS, "live", "1", "0.5")}, 2)
    show("added resident memory per thread", "KiB", 1 / 1024 / 199,
         less(resident(SHIM, "live", "200", "0.02"), one), {}, 32)
    fast = shim_with(FREQ="10000")
    show("added resident memory after 50,000 new stacks", "MB", 1e-6,
         resident(fast, "wander", "1", "5"),
         {"after 5,000": resident(fast, "wander", "1", "0.5")}, 2)


def idle():
    wall = shim_with(SAMPLE="wall")
    shares = [float(run(wall, THREADS, "idle", "1000", "5").stdout) for _ in range(3)]
    show("1,000 idle threads under wall", "% of a core", 100, shares, {}, 2)


def regions():
    print(run(SHIM, BUILD / "tests/bench/regions").stdout, end="")


ROWS = [stall, start, threads, size, roots, report, big_report, memory, idle, regions]

with tempfile.TemporaryDirectory(prefix="pmushim-bench-") as folder:
    os.chdir(folder)
    for row in ROWS + commands.ROWS + in_the_host.ROWS + whole_runs.ROWS:
        if row.__name__ in sys.argv[2:] or not sys.argv[2:]:
            row()
            sys.stdout.flush()
