"""How much longer whole programs take under each profiler."""

import random
import socket
import statistics
import subprocess
import time
from pathlib import Path

from measure import (ALONE, GPERFTOOLS, PERF, SHIM, SQLITE, THREADS, elapsed, environment_of, fresh,
                     interleaved, run, show)

ROUNDS = 5
WAYS = {"alone": ALONE, "ours": SHIM,
        "  timer": (SHIM[0], SHIM[1] | {"PMUSHIM_SOURCE": "timer"}),
        "  cpu,wall": (SHIM[0], SHIM[1] | {"PMUSHIM_SAMPLE": "cpu,wall"}),
        "perf": PERF, "gperftools": GPERFTOOLS}


def compare(title, measure):
    """measure(way) gives the seconds that the work took, without perf's own start and end."""
    def clean(way):
        fresh()
        return measure(way)
    took = interleaved(ROUNDS, **{name: lambda way=way: clean(way) for name, way in WAYS.items()})
    alone = took.pop("alone")
    more = {name: [value / base - 1 for value, base in zip(values, alone)]
            for name, values in took.items()}
    show(f"slowdown, {title} ({statistics.median(alone):.2f} s alone)", "%", 100, more.pop("ours"),
         more)


def timed(way, *command):
    script = 'start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME'
    before, variables = way
    start, end = run((before, {}), "bash", "-c", script, "-", "env",
                     *(f"{name}={value}" for name, value in variables.items()), *command
                     ).stdout.split()
    return float(end) - float(start)


def sqlite():
    compare("sqlite3", lambda way: timed(way, *SQLITE))


def xz():
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    Path("words").write_text(" ".join(chance.choices(words, k=1000000)))
    compare("xz -T2", lambda way: timed(way, "xz", "-T2", "--block-size=1MiB", "-kc", "words"))


def serve(way):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = str(holder.getsockname()[1])
    address = ["-h", "127.0.0.1", "-p", port]
    words = [*way[0], "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with subprocess.Popen(words, env=environment_of(way), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        while subprocess.run(["redis-cli", *address, "ping"], capture_output=True).returncode:
            if server.poll() is not None:
                raise SystemExit("redis-server did not start")
            time.sleep(0.05)
        try:
            return elapsed(ALONE, "redis-benchmark", *address, "-n", "100000", "-t", "set,get")
        finally:
            run(ALONE, "redis-cli", *address, "shutdown", "nosave")


def redis():
    compare("redis-server, 200,000 requests", serve)


def build():
    Path("Makefile").write_text("all: $(shell seq 1000)\n$(shell seq 1000):\n\t@true\n")
    compare("make -j2 of 1,000 short processes", lambda way: timed(way, "make", "-j2"))


def many_threads():
    compare("1,000 live threads", lambda way: timed(way, THREADS, "live", "1000", "0.002"))


ROWS = [sqlite, xz, redis, build, many_threads]
