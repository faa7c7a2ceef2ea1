"""The time and memory of each of the tool's commands: beside perf's, and as the input grows."""

import resource
import statistics
import subprocess
import time

from measure import (ALONE, PERF, SQLITE, THREADS, TOOL, added, environment_of, fresh, interleaved,
                     made_up, make_words, run, shim_with, show, spread, time_and_peak)

# Our words, and perf's for the same job. Only ours show inlined functions in stacks: perf takes
# minutes for those. Tools that make perf's flame graphs and exports begin with `perf script`.
TABLE, SCRIPT = "report --stdio --no-inline -g none --no-children", "script --no-inline"
COMMANDS = [
    ("report", "report --stdio --no-inline"), ("report --stdio --no-children", TABLE),
    ("report -g", "report --stdio --no-inline"), ("report --sort tid,sym", f"{TABLE} -s pid,sym"),
    ("report --sort srcline", None), ("report -S malloc", f"{TABLE} -S malloc"),
    ("report --format json", None), ("report --format csv", f"{TABLE} -t,"),
    *((f"report --format {name}", SCRIPT) for name in ("folded", "html", "pprof", "perfetto")),
    ("script", SCRIPT), ("script -G", "script -G"), ("annotate *", "annotate --stdio"),
    ("diff pmushim.data pmushim.data", "diff perf.data perf.data"), ("pack -o pack", "archive"),
    ("top --stdio", None), ("sched", None), ("windows", None), ("ctl resume", None),
    ("list", None), ("doctor", None),
]


def commands():
    fresh()
    run(shim_with(ROTATE="1h"), *SQLITE)
    run(([word.replace("-qN", "-q") for word in PERF[0]], {}), *SQLITE)  # archive needs the cache
    print("each command on a profile of sqlite3: ms, MB, and the ratio to perf's time")
    for ours, theirs in COMMANDS:
        words = {"ours": [TOOL, *ours.split()], "perf": theirs and ["perf", *theirs.split()]}
        took = interleaved(5, **{name: lambda each=each: time_and_peak(ALONE, *each)
                                 for name, each in words.items() if each})
        seconds, peak = map(statistics.median, zip(*took["ours"]))
        ratios = [a[0] / b[0] for a, b in zip(took["ours"], took.get("perf", []))]
        print(f"  {ours:32}{seconds * 1e3:6.0f}{peak / 1e6:6.0f}", spread(ratios) if ratios else "")


def launchers():
    for title, command in ("true", ["true"]), ("make -j2 of 1,000 processes", make_words(1000)):
        for verb, theirs in ("stat", (["perf", "stat", "--"], {})), ("record", PERF):
            def cost(way):
                fresh()
                return time_and_peak(way, *command)[0]
            more = added(interleaved(5, alone=lambda: cost(ALONE), perf=lambda: cost(theirs),
                                     ours=lambda: cost(([TOOL, verb, "--"], {}))))
            show(f"added by {verb} to {title}", "ms", 1e3, more.pop("ours"), more, 1 / 2, "perf")


def top_updates():
    def cpu_seconds(screens):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run(ALONE, TOOL, "top", "--delay", "0.1", "--iterations", str(screens))
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    fresh()
    with subprocess.Popen([THREADS, "idle", "1000", "600"],
                          env=environment_of(shim_with(SAMPLE="cpu,wall"))) as host:
        try:
            time.sleep(1)
            each = [(cpu_seconds(21) - cpu_seconds(1)) / 20 for _ in range(3)]
        finally:
            host.kill()
    show("CPU time of an update of top, 1,000 threads under wall", "ms", 1e3, each, {})


def recorded(words_for):
    return lambda path, count: run(shim_with(OUTPUT=path), *words_for(count))


# What grows, how large it gets, what makes such an input, and the commands that it bears on.
INPUTS = [
    ("samples over 6 million nodes", 10**7, made_up(0.6),
     ["report", "report -g", "report --format folded", "report --format html", "annotate -i",
      "diff {}", "pack -o pack", "top --stdio"]),
    ("samples over 200,000 nodes", 10**7, made_up(0.02),
     ["report --format html", "report --format pprof", "report --format perfetto", "script -G"]),
    ("short threads", 200000, recorded(lambda count: [THREADS, "short", str(count)]),
     ["report --threads", "report --format json", "report --format csv --threads",
      "report --format html", "sched --format json"]),
    ("short processes", 10000, recorded(make_words),
     ["report", "report --format json", "top --stdio"]),
]


def large_inputs():
    for index, (title, count, make, views) in enumerate(INPUTS):
        paths = f"tenth{index}", f"whole{index}"
        make(paths[0], count // 10)
        make(paths[1], count)
        print(f"{count:,} {title}: s and MB, the best of two, and their growth from a tenth")
        for view in views:
            small, large = (min(time_and_peak(ALONE, TOOL, *view.format(path).split(), path)
                                for _ in range(2)) for path in paths)
            print(f"  {view.removesuffix(' {}'):32}{large[0]:6.2f}{large[1] / 1e6:6.0f}"
                  f"{large[0] / small[0]:7.1f}×{large[1] / small[1]:6.1f}×")


ROWS = [commands, launchers, top_updates, large_inputs]
