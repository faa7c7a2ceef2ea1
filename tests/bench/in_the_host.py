"""What the shim adds to the things that programs do, under each setting, and as they grow."""

import statistics
import time

from measure import (ALONE, BUILD, CLANG, GPERFTOOLS, PERF, ROOT, SHIM, STALL, THREADS, added,
                     elapsed, fresh, in_each_way, interleaved, launched, number, run, shim_with,
                     show, spread, time_and_peak)

ACTIONS = BUILD / "tests/bench/actions"
SETTINGS = [{}, {"SOURCE": "timer"}, {"FREQ": "10000"}, {"CALL_GRAPH": "fp"}, {"SAMPLE": "none"},
            {"SAMPLE": "cpu,wall"}, {"SAMPLE": "cpu,page-faults"}, {"SCHED": "yes"},
            {"EVENTS": "task-clock,page-faults,cs"}, {"INTERVAL": "100ms"}, {"ROTATE": "1s"},
            {"CONFIG": ROOT / "config/pmushim.ini"}, {"PROGRAMS": "other"}]
CONFINED = {"without privilege": ["setpriv", "--bounding-set=-all"],
            "with perf denied": [BUILD / "tests/programs/deny_perf", "errno"]}


def line(label, *cells):
    print(f"  {label:34}" + "".join(f"{cell:>26}" for cell in cells))


def in_us(values, scale=1e-3):
    return spread([value * scale for value in values])


def actions():
    print("added to each action, µs")
    line("", "alone", "pmushim", "perf")
    for name in run(ALONE, ACTIONS).stdout.splitlines():
        fresh()
        took = in_each_way(3, {"alone": ALONE, "ours": SHIM, "perf": PERF},
                           lambda way: number(way, ACTIONS, name))
        line(name, in_us(took["alone"]), *map(in_us, added(took).values()))


def setting_line(label, alone, ours, has_stall):
    fresh()
    ways = {"alone": alone, "ours": ours}
    start = added(in_each_way(100, ways, lambda way: elapsed(way, "true")))
    thread = added(in_each_way(3, ways, lambda way: number(way, THREADS, "short", "10000")))
    stall = in_us([number(ours, STALL, "0.2") for _ in range(3)]) if has_stall else ""
    line(label, in_us(start["ours"], 1e6), in_us(thread["ours"]), stall)


def settings():
    print("added under each setting, µs")
    line("", "start-up and exit", "short thread", "stall at 997 Hz")
    for chosen in SETTINGS:
        label = " ".join(f"{key}={getattr(value, 'name', value)}" for key, value in chosen.items())
        is_997 = not {"SOURCE", "FREQ", "PROGRAMS"} & set(chosen) and "none" not in chosen.values()
        setting_line(label or "default", ALONE, shim_with(**chosen), is_997)
    for label, words in CONFINED.items():
        setting_line(label, launched(words, ALONE), launched(words, SHIM), False)


def first_ring():
    """The kernel switches its perf hooks off a second after their last use."""
    def on_idle_machine(way, *command):
        time.sleep(1.5)
        return elapsed(way, THREADS, *command)

    work = "wander", "1", "0.02"
    more = added(interleaved(5, alone=lambda: elapsed(ALONE, THREADS, *work),
                             gperftools=lambda: elapsed(GPERFTOOLS, THREADS, *work),
                             timer=lambda: elapsed(shim_with(SOURCE="timer"), THREADS, *work),
                             ours=lambda: on_idle_machine(SHIM, *work)))
    more["SOURCE=timer"] = more.pop("timer")
    more["floor"] = [on_idle_machine(ALONE, "short", "1", "floor") for _ in range(5)]
    show("added to a run of 20 ms on an idle machine", "ms", 1e3, more.pop("ours"), more)


def large_program():
    more = added(in_each_way(3, {"alone": ALONE, "ours": SHIM, "gperftools": GPERFTOOLS},
                             lambda way: time_and_peak(way, *CLANG)[1]))
    show("added peak resident memory, clang++", "MB", 1e-6, more.pop("ours"), more)


def growth():
    def short(way, count):
        return number(way, THREADS, "short", str(count)) * 1e-9

    def live(way, count):
        return elapsed(way, THREADS, "live", str(count), "0") / count

    def processes(way, count):
        return elapsed(way, "sh", "-c", f"seq {count} | xargs -n1 true") / count

    print("added for each, at ten times the size, µs")
    line("", "usual", "ten times", "ratio")
    for measure, usual in (short, 20000), (live, 1000), (processes, 1000):
        small, large = (added(in_each_way(3, {"alone": ALONE, "ours": SHIM},
                                          lambda way: fresh() or measure(way, count)))["ours"]
                        for count in (usual, 10 * usual))
        line(f"{usual:,} {measure.__name__}" + " threads" * (measure is not processes),
             in_us(small, 1e6), in_us(large, 1e6),
             f"{statistics.median(large) / statistics.median(small):.2f}")


ROWS = [actions, settings, first_ring, large_program, growth]
