"""`pmushim stat`: known answers, its layouts, and agreement with `perf stat`."""

import csv
import json
import re
from pathlib import Path

import pytest
from harness import need

# tracefs is mounted only inside a mount namespace of the command's own.
WITH_TRACEFS = ["unshare", "--mount", "sh", "-c",
                'mount -t tracefs nodev /sys/kernel/tracing 2>/dev/null; exec "$@"', "sh"]


def stat(box, *arguments, **options):
    result = box.check(box.pmushim, "stat", "-j", "-o", "counts", *arguments, **options)
    assert result.stderr == ""
    return [json.loads(line) for line in (box.dir / "counts").read_text().splitlines()]


def values(rows, thread=""):
    return {row["event"]: float(row["counter-value"]) for row in rows
            if "event" in row and "reason" not in row and row.get("thread", "").startswith(thread)}


def has_pmu():
    return any(re.match("cpu|armv|apple", pmu.name)
               for pmu in Path("/sys/bus/event_source/devices").glob("*"))


@pytest.mark.parametrize("events", [
    [], ["-e", "{task-clock,page-faults}", "-e", "context-switches"]])
def test_software_counts_are_whole_in_every_mode(box, events):
    counts = values(stat(box, *events, box.program("hits")))
    assert 1000 <= counts["page-faults"] < 1300
    assert counts["context-switches"] >= 20
    assert counts["task-clock"] > 0


def test_a_killed_command_is_counted_to_its_end(box):
    script = "import os; b = bytearray(1 << 24); os.kill(os.getpid(), 9)"
    result = box.tool("stat", need("python3"), "-c", script)
    user, system = map(float, re.findall(r"([\d.]+) seconds (?:user|sys)", result.stderr))
    clock = float(re.search(r"([\d.]+) msec task-clock", result.stderr)[1])
    assert result.status == 137
    assert clock == pytest.approx(1000 * (user + system), abs=0.02)


def test_what_privilege_takes_away_is_never_0(user_box):
    rows = stat(user_box, "-e", "migrations,alignment-faults", "true")
    assert rows[0]["counter-value"] == "<not counted>" and "paranoid" in rows[0]["reason"]
    assert rows[1]["event"] == "alignment-faults:u"


def marks(box):
    return {"tracepoint": "syscalls:sys_enter_getpgid", "breakpoint": "mem:0x10000000/8:w:u",
            "uprobe": f"uprobe:{box.program('hits')}:marked"}


def need_event(box, event):
    result = box.tool("stat", "-e", event, "true", under=WITH_TRACEFS)
    if result.status or "not counted" in result.stderr:
        lacks = re.search("no PMU|does not have|tracefs|unshare|list tracepoint", result.stderr)
        assert lacks, result.stderr
        pytest.skip(f"this kernel does not give {event}")


@pytest.mark.parametrize("kind", ["tracepoint", "breakpoint", "uprobe"])
def test_marked_places_count_exactly_per_thread(root_box, kind):
    event = marks(root_box)[kind]
    need_event(root_box, event)
    rows = stat(root_box, "--per-thread", "-e", event, root_box.program("hits"), under=WITH_TRACEFS)
    assert (values(rows, "hits-"), values(rows, "worker-")) == ({event: 100}, {event: 200})


def perf_stat(box, events, *command):
    text = box.check(need("perf"), "stat", "-x;", "-e", events, *command, under=WITH_TRACEFS).stderr
    return [float(line.split(";")[0]) for line in text.splitlines()]


# perf counts a uprobe only once it is defined for the whole machine, which no test may do. The
# probed function makes one system call, so perf counts that.
@pytest.mark.parametrize("kind, perfs", [
    ("tracepoint", "tracepoint"), ("breakpoint", "breakpoint"), ("uprobe", "tracepoint")])
def test_marked_places_agree_with_perf(root_box, kind, perfs):
    events, program = marks(root_box), root_box.program("hits")
    need_event(root_box, events[kind])
    need_event(root_box, events[perfs])
    assert ([*values(stat(root_box, "-e", events[kind], program, under=WITH_TRACEFS)).values()]
            == perf_stat(root_box, events[perfs], program))


def test_software_events_agree_with_perf(root_box):
    events, program = "page-faults,minor-faults:u,major-faults", root_box.program("hits")
    ours = [*values(stat(root_box, "-e", events, program)).values()]
    assert ours == pytest.approx(perf_stat(root_box, events, program), abs=120)


def test_hardware_events(one_box):
    rows = stat(one_box, "-e", "{cycles,instructions}:u", one_box.program("hits"))
    if not has_pmu():
        assert all("no PMU" in row["reason"] for row in rows)
        pytest.skip("this machine has no PMU")
    counts = values(rows)
    [ipc] = [row["metric-value"] for row in rows if row.get("metric-unit") == "insn per cycle"][:1]
    assert ipc == pytest.approx(counts["instructions:u"] / counts["cycles:u"])


def test_machine_wide_events_are_counted_once_a_run(root_box):
    if not Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
        pytest.skip("this machine has no msr PMU")
    [inside], [outside] = (stat(root_box, *how, "-e", "msr/tsc/", "sh", "-c", "sleep 0.1; true")
                           for how in ([], ["-a"]))
    assert inside["machine-wide"]
    assert (values([inside])["msr/tsc/"] / inside["event-runtime"]
            == pytest.approx(values([outside])["msr/tsc/"] / outside["event-runtime"], rel=0.05))


def test_machine_wide_counts_go_on_across_an_exec(root_box):
    if not Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
        pytest.skip("this machine has no msr PMU")
    [row] = stat(root_box, "-e", "msr/tsc/", "env", "sleep", "0.3")
    assert row["event-runtime"] >= 0.3e9


def test_text_reads_like_perf(one_box):
    result = one_box.tool("stat", "echo", "a\x1b")
    assert result.stdout == "a\x1b\n"
    for pattern in (r"stats for 'echo a\\x1b':", r"[\d.]+ msec task-clock +# +[\d.]+ CPUs utilized",
                    r"\d+ +page-faults +# +[\d.]+ [KM]?/sec", r"seconds time elapsed",
                    r"seconds user"):
        assert re.search(pattern, result.stderr)
    assert not one_box.output.exists()


def test_csv_with_repeats(one_box):
    result = one_box.tool("stat", "-x,", "-r", "3", "-e", "faults/name='a,b'/,duration_time",
                          "echo")
    assert result.stdout == "\n" * 3
    faults, duration = csv.reader(result.stderr.splitlines())
    assert (len(faults), faults[2], faults[3][-1], faults[5]) == (8, "a,b", "%", "100.00")
    assert duration[1:3] == ["ns", "duration_time"]


def test_a_metric_from_the_ini_file(box):
    box.write("my.ini", "[metrics]\nhalf = minor-faults / 2\n")
    rows = stat(box, "--config", "my.ini", "-M", "half", "true")
    [row] = [row for row in rows if row.get("metric-unit") == "half"]
    assert row["metric-value"] * 2 == values(rows)["minor-faults"] > 0


def test_intervals_add_up_to_the_whole(box):
    script = "import time\nwhile time.process_time() < 0.5: pass"
    rows = stat(box, "-I", "100", "-e", "task-clock", need("python3"), "-c", script)
    times, counts = zip(*((row["interval"], float(row["counter-value"])) for row in rows))
    assert sorted(times) == list(times) and sum(count > 0 for count in counts) >= 3
    assert sum(counts) == pytest.approx(500, abs=60)


def test_a_running_process(box):
    box.check("mkfifo", "go", "done")
    script = 'echo; read line <go; "$0"; echo >done'
    with box.start("sh", "-c", script, box.program("hits")) as target:
        target.stdout.readline()
        arguments = ["-p", target.pid, "-e", "faults:u"]
        if box.mode == "denied":
            result = box.tool("stat", *arguments)
            assert result.status == 1 and "seccomp" in result.stderr
            return
        rows = stat(box, *arguments, "sh", "-c", "echo >go; read line <done")
        assert 1000 <= values(rows)["faults:u"] < 1400


def test_counting_ends_with_the_process(root_box):
    with root_box.start("sleep", "0.5") as target:
        result = root_box.tool("stat", "-p", target.pid)
    assert f"process id {target.pid}" in result.stderr or "nothing can be" in result.stderr


def test_every_cpu(box):
    if box.mode == "root":
        assert values(stat(box, "-a", box.program("hits")))["page-faults"] >= 1000
    else:
        result = box.tool("stat", "-a", "echo")
        assert (result.status, result.stdout) == (1, "") and "pmushim doctor" in result.stderr
