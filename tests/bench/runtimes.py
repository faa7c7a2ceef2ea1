"""Usage: runtimes.py BUILD ROUNDS COMMAND...
The CPU time that profiling adds to a node, java, javac or python command. See docs/jit.md."""

import os
import resource
import statistics
import sys
import tempfile
from pathlib import Path

from measure import ALONE, ONE_CORE, SHIM, TOOL, added, fresh, interleaved, run, show

JAVA = ["-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions", "-XX:+DumpPerfMapAtExit"]
PERF_FLAGS = {"node": ["--perf-basic-prof", "--interpreted-frames-native-stack"], "java": JAVA,
              "javac": [f"-J{flag}" for flag in JAVA], "python": ["-X", "perf"]}
WAYS = {"alone": ALONE, "ours": ([TOOL, "record", "-q", "--"], {}), "LD_PRELOAD": SHIM,
        "perf": (["perf", "record", "-qNg", "--no-bpf-event", "-o", "perf.data", "-F", "997", "--",
                  "sh", "-c", 'echo $$; exec "$@" >/dev/null', "-"], {})}


def used():
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def cpu_time(name, program, *arguments):
    """With the profiler's own processes. The shell tells whose perf map to remove."""
    flags = PERF_FLAGS[Path(program).name.rstrip("0123456789.")] if name == "perf" else []
    fresh()
    before = used()
    output = run(WAYS[name], program, *flags, *arguments, cpus=ONE_CORE).stdout
    took = used() - before
    if flags:
        Path(f"/tmp/perf-{int(output)}.map").unlink()
    return took


def main(rounds, *command):
    took = interleaved(int(rounds), **{name: lambda name=name: cpu_time(name, *command)
                                       for name in WAYS})
    more = added(took)
    show(f"CPU time added to {statistics.median(took['alone']) * 1e3:,.0f}", "ms", 1e3,
         more.pop("ours"), more)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*sys.argv[2:])
