"""How much longer whole programs take under each profiler."""

import random
import socket
import statistics
import subprocess
import time
from pathlib import Path

from measure import (ALONE, LEAST, GPERFTOOLS, ONE_CORE, PERF, SHIM, THREADS, environment_of, fresh,
                     in_each_way, launched, make_words, run, shim_with, show)

WAYS = {"alone": ALONE, "ours": SHIM, "  SOURCE=timer": shim_with(SOURCE="timer"),
        "  SAMPLE=cpu,wall": shim_with(SAMPLE="cpu,wall"), "perf": PERF, "gperftools": GPERFTOOLS,
        "floor for a process": LEAST}
QUERY = """create table t as with recursive n(i) as (select 1 union all select i + 1 from n
    where i < 500000) select i, printf('%x', i * 2654435761 % 1000003) as word from n;
    create index by_word on t(word); select count(distinct word) from t;"""


def compare(title, rounds, measure):
    """measure(way) gives the seconds that the work took, without perf's own start and end."""
    # An event that stays open spares all the wait for the first, which first_ring measures.
    with subprocess.Popen(["perf", "stat", "-e", "task-clock", "-o", "held", "cat"],
                          stdin=subprocess.PIPE):
        took = in_each_way(rounds, WAYS, lambda way: fresh() or measure(way))
    alone = took.pop("alone")
    more = {name: [value / base - 1 for value, base in zip(values, alone)]
            for name, values in took.items()}
    show(f"slowdown, {title} ({statistics.median(alone):.2f} s alone)", "%", 100, more.pop("ours"),
         more)


def timed(way, *command, cpus=None):
    script = 'start=$EPOCHREALTIME; "$@" >/dev/null; echo $start $EPOCHREALTIME'
    shell = launched([*way[0], "bash", "-c", script, "-"], way)
    start, end = run(shell, *command, cpus=cpus).stdout.split()
    return float(end) - float(start)


def sqlite():
    compare("sqlite3", 25, lambda way: timed(way, "sqlite3", ":memory:", QUERY, cpus=ONE_CORE))


def xz():
    chance = random.Random(1)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(20000)]
    Path("words").write_text(" ".join(chance.choices(words, k=200000)))
    command = "xz", "-T2", "--block-size=512KiB", "-kc", "words"
    compare("xz -T2", 25, lambda way: timed(way, *command, cpus=ONE_CORE))


def serve(way):
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        port = str(holder.getsockname()[1])
    address = ["-h", "127.0.0.1", "-p", port]
    # Loaded into taskset too, gperftools would leave a timer behind that kills the server.
    pinned = launched(["taskset", "-c", *map(str, ONE_CORE), *way[0]], way)
    words = [*pinned[0], "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
    with subprocess.Popen(words, env=environment_of(pinned), stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as server:
        while subprocess.run(["redis-cli", *address, "ping"], capture_output=True).returncode:
            if server.poll() is not None:
                raise SystemExit(f"redis-server did not start: status {server.returncode}")
            time.sleep(0.05)
        try:
            return timed(ALONE, "redis-benchmark", *address, "-n", "15000", "-t", "set,get",
                         cpus=ONE_CORE)
        finally:
            run(ALONE, "redis-cli", *address, "shutdown", "nosave")


def redis():
    compare("redis-server, 30,000 requests", 25, serve)


def build():
    command = make_words(1000)
    compare("make -j2 of 1,000 short processes", 5, lambda way: timed(way, *command))


def many_threads():
    compare("1,000 live threads", 5, lambda way: timed(way, THREADS, "live", "1000", "0.002"))


ROWS = [sqlite, xz, redis, build, many_threads]
