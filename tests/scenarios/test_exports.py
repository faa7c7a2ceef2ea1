"""Other tools read our exports, and find the report's totals in them."""

import csv
import io
import json
import re
from collections import Counter

import pytest

from harness import need
from views import AWKWARD_FUNCTION, AWKWARD_THREAD, MODULES, browse, export, functions, record

NAMES = ("main", "do_first", "do_second", AWKWARD_FUNCTION)


def parse_script(text):
    """Returns (thread, tid, time, period, event, frames from the leaf) for each sample."""
    samples = []
    for block in text.rstrip("\n").split("\n\n"):
        head, *lines = block.split("\n")
        fields = re.fullmatch(r"(\S.*?) +(\d+) +(\d+\.\d{6}): +(\d+) (\S+): ", head).groups()
        frames = [re.fullmatch(r"\t *[0-9a-f]+ (.+?)(\+0x[0-9a-f]+)? \(\S+\)", line)[1]
                  for line in lines]
        samples.append((fields[0], int(fields[1]), float(fields[2]), int(fields[3]), fields[4],
                        frames))
    return samples


def test_script_lists_every_sample_in_order(box):
    record(box)
    report = box.report()
    samples = parse_script(box.check(box.pmushim, "script").stdout)
    assert len(samples) == report.json["coverage"]["samples"]
    assert [sample[2] for sample in samples] == sorted(sample[2] for sample in samples)
    assert AWKWARD_THREAD in {sample[0] for sample in samples}
    stacks = Counter()
    for *_, period, _, frames in samples:
        stacks[tuple(reversed(frames))] += period / 1000
    assert stacks == pytest.approx({tuple(frames): us for frames, us in report.sampled}, abs=1.5)


def test_script_fields(one_box):
    record(one_box, 0.1, 0)
    pid = one_box.report().processes[0]["pid"]

    def script(*arguments):
        return one_box.check(one_box.pmushim, "script", *arguments).stdout

    assert re.match(rf"two_halves +{pid}/{pid} ", script("-F", "+pid"))
    assert set(script("-F", "pid").split()) == {str(pid)}
    assert " do_first" in script("-G", "-F", "sym").split("\n")
    assert re.search(r" do_first.*\n  \S*two_halves.c:\d+\n", script("-F", "+srcline"))
    refused = one_box.tool("script", "-F", "+cpu")
    assert refused.status == 2 and 'no "cpu"' in refused.stderr


@pytest.mark.parametrize("command", [["script"], ["report", "--format", "perfetto"]])
def test_samples_alone_do_not_pass_for_the_whole(one_box, command):
    one_box.check("sh", "-c", "$0 0.1; $0 0.4 unseen", one_box.program("burn"), preload=True)
    report = one_box.report()
    if report.json["coverage"]["sampled_ns"] > 0.5 * report.cpu_ns:
        pytest.skip("the unseen thread was sampled")
    assert "samples cover" in one_box.check(one_box.pmushim, *command, "-o", "out").stderr


def test_csv_has_the_rows_of_the_report(box):
    record(box)
    rows = list(csv.DictReader(io.StringIO(export(box, "csv").read_text())))
    assert [(row["function"], int(row["cpu self us"]), int(row["cpu total us"])) for row in rows] \
        == [(row["name"], row["self"], row["total"]) for row in box.report().json["functions"]]


def test_csv_counters_and_names_that_look_like_formulas(one_box):
    record(one_box, 0, 0)
    rows = list(csv.DictReader(io.StringIO(export(one_box, "csv", "--threads").read_text())))
    [thread] = [thread for thread in one_box.report().threads if thread["name"].startswith("=")]
    own = {row["counter"]: row for row in rows if row["tid"] == str(thread["tid"])}
    assert {row["thread"] for row in own.values()} == {"'" + AWKWARD_THREAD}
    for name, count in thread["counters"].items():
        row = own.get(name) or own[name + ":u"]
        assert row["value"] == ("" if count["value"] is None else str(count["value"]))
        assert row["reason"] == count.get("reason", "")


def pprof(box, *arguments):
    return box.check(need("go"), "tool", "pprof", *arguments).stdout


@pytest.mark.full
def test_go_pprof_finds_the_same_totals(one_box):
    record(one_box)
    path, report = export(one_box, "pprof"), one_box.report("--inline")
    top = pprof(one_box, "-top", "-unit=ns", "-nodefraction=0", path)
    assert int(re.search(r"of (\d+)ns total", top)[1]) == report.json["coverage"]["sampled_ns"]
    rows = re.findall(r"^ *(\d+)(?:ns)? +\S+ +\S+ +(\d+)ns +\S+  (.*?)(?: \(inline\))?$", top, re.M)
    found = {name: (int(own) / 1000, int(total) / 1000) for own, total, name in rows}
    for name in (*NAMES, "multiply"):
        row = functions(report)[name]
        assert found[name] == pytest.approx((row["self"], row["total"]), abs=1)
    share = re.search(r"(\d+\.\d\d)% .* do_second$", one_box.text("--children"), re.M)[1]
    assert float(share) == pytest.approx(100 * found["do_second"][1] / report.sampled_us, abs=2)

    thread = report.thread("two_halves")
    focused = pprof(one_box, "-top", "-unit=ns", "-nodefraction=0", "-tagfocus=thread=^two_", path)
    assert int(re.search(r"accounting for (\d+)ns", focused)[1]) == thread["sampled_ns"]
    tags = pprof(one_box, "-tags", path)
    assert AWKWARD_THREAD in tags and re.search(rf"pid: .*\n.*: {thread['tid']}\n", tags)
    assert re.search(r"multiply \S*host.h:\d+", pprof(one_box, "-top", "-lines", path))


@pytest.mark.full
def test_go_pprof_reads_each_event(root_box):
    record(root_box, SAMPLE="cpu,page-faults/period=1/")
    faults = root_box.report().json["events"][1]
    if not faults["weight"]:
        pytest.skip(f"page faults cannot be sampled: {faults.get('reason')}")
    path = export(root_box, "pprof")
    assert "Type: cpu\n" in pprof(root_box, "-top", path)
    top = pprof(root_box, "-top", f"-sample_index={faults['name']}", path)
    assert f" of {faults['weight']} total" in top


def speedscope_totals(path):
    """Opens a file in speedscope's own page, and sums the profile that the page then exports."""
    saved = path.with_suffix(".speedscope")
    browse(MODULES / "speedscope/dist/release/index.html",
           ["open", "#file", str(path)], ["wait", "text=Export"], ["wait", "canvas"],
           ["save", "text=Export", str(saved)])
    data, totals = json.loads(saved.read_text()), Counter()
    for profile in data["profiles"]:
        stack, last = [], None
        for event in profile["events"]:
            for name in {"", *stack} if stack else ():
                totals[name] += event["at"] - last
            name, last = data["shared"]["frames"][event["frame"]]["name"], event["at"]
            stack = [*stack, name] if event["type"] == "O" else stack[:-1]
    return totals


@pytest.mark.full
@pytest.mark.parametrize("form, per_us", [("pprof", 1000), ("folded", 1)])
def test_speedscope_finds_the_same_totals(one_box, form, per_us):
    record(one_box)
    report, totals = one_box.report(), speedscope_totals(export(one_box, form))
    assert totals[""] / per_us == pytest.approx(report.json["coverage"]["sampled_ns"] / 1000, abs=1)
    for name in NAMES:
        assert totals[name] / per_us == pytest.approx(functions(report)[name]["total"], abs=5)


@pytest.mark.full
def test_speedscope_reads_script(one_box):
    record(one_box)
    path = one_box.dir / "profile.txt"
    one_box.check(one_box.pmushim, "script", "-o", path)
    totals = speedscope_totals(path)
    # It weighs each sample by the time between its neighbours, which includes waiting for a core.
    assert all(totals[name] > 0 for name in NAMES)
    assert totals["main"] >= totals["do_first"] + totals["do_second"] - 1e-6


def decode_raw(box, path):
    """Returns the messages in a file as protoc sees them with no schema: {field: [values]}."""
    text = box.check("sh", "-c", 'exec "$0" --decode_raw <"$1"', need("protoc"), path).stdout
    stack = [{}]
    for line in map(str.strip, text.splitlines()):
        if line == "}":
            stack.pop()
            continue
        field, value = re.fullmatch(r"(\d+):? (.*)", line).groups()
        value = {} if value == "{" else value[1:-1] if value[0] == '"' else int(value, 0)
        stack[-1].setdefault(int(field), []).append(value)
        if value == {}:
            stack.append(value)
    return stack[0][1]


@pytest.mark.full
def test_perfetto_samples_name_only_what_came_before(one_box):
    record(one_box)
    report, names, frames, stacks = one_box.report(), {}, {}, {}
    totals, threads, weight, times = Counter(), {}, 0, []
    for packet in decode_raw(one_box, export(one_box, "perfetto")):
        for track in packet.get(60, []):
            threads |= {thread[2][0]: thread[5][0] for thread in track.get(4, [])}
        for interned in packet.get(12, []):
            names |= {text[1][0]: str(text[2][0]) for text in interned.get(5, [])}
            frames |= {frame[1][0]: names[frame[2][0]] for frame in interned.get(6, [])}
            stacks |= {stack[1][0]: [frames[i] for i in stack[2]] for stack in interned.get(7, [])}
        for sample in packet.get(66, []):
            assert sample[3][0] in threads
            for name in set(stacks[sample[4][0]]):
                totals[name] += sample[6][0] - weight
            weight = sample[6][0]
            times += packet[8]
    assert len(times) == report.json["coverage"]["samples"] and times == sorted(times)
    assert set(threads) == {thread["tid"] for thread in report.threads}
    for name in ("do_first", "do_second"):
        assert totals[name] / 1000 == pytest.approx(functions(report)[name]["total"], abs=1)
