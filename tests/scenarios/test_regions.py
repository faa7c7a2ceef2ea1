"""Regions, against programs that know what they did. tests/programs/regions.c has the cases."""

import csv
import json
import re

import pytest
from pytest import approx

from harness import need, slow_folders
from views import browse, export

PAGES = 50
STRAY_FAULTS = 12  # code and stack that a region is the first to touch
BY_PERF = dict(EVENTS="page-faults", SAMPLE="none")  # perf would count the samples' faults too


class Run:
    def __init__(self, box, *case, status=0, **settings):
        result = box.profile(box.program("regions"), *case, **settings)
        if result.status == 77:
            pytest.skip(result.stderr)
        assert (result.status, result.stderr) == (status, "")
        self.told = {name: int(value) for name, value in map(str.split, result.stdout.splitlines())}
        self.report = box.report()
        self.regions = {region["path"]: region for region in self.report.json["regions"]}
        self.calls = {path: region["calls"] for path, region in self.regions.items()}
        self.notes = [note for note in self.report.json["notes"] if note.startswith("regions:")]

    def count(self, path, event):
        return self.regions[path]["counters"][event]["value"]

    def note(self, words):
        [found] = [note for note in self.notes if words in note]
        return found


def faults(totals):
    return totals["counters"]["page-faults"]["value"]


def table(box, *flags):
    printed = box.check(box.pmushim, "report", "--format", "csv", *flags).stdout
    return {row["region"]: row for row in csv.DictReader(printed.splitlines())}


def about(pages):
    return approx(pages, abs=STRAY_FAULTS, rel=0.01)


def test_counts_match_known_loops(box):
    run = Run(box, "known")
    regions = run.regions
    assert run.calls == {"all": 1, "all/touch": 20, "all/burn": 1, "all/sleep": 20}
    assert run.notes == [] and not any(region["open"] for region in regions.values())
    assert faults(regions["all/touch"]) == about(20 * PAGES)
    assert faults(regions["all"]) == approx(40 * PAGES, rel=0.02)
    assert run.count("all/burn", "task-clock") == approx(run.told["burn"], rel=0.03)
    assert regions["all/burn"]["weight"] == approx(run.told["burn"] / 1000, rel=0.3)
    assert 20 * 2e6 <= regions["all/sleep"]["elapsed_ns"] <= run.told["sleep"]
    assert run.count("all/sleep", "context-switches") >= 15
    assert run.count("all/sleep", "task-clock") < 20e6
    inside = sum(region["elapsed_ns"] for region in regions.values() if region["depth"] == 2)
    assert regions["all"]["self_ns"] == regions["all"]["elapsed_ns"] - inside > 0
    assert not any("all" in frames or "[unknown]" in frames for frames, _ in run.report.stacks)


def test_named_events_are_read_from_perf(box):
    """With perf denied, the first comes from the kernel's own accounts, and the second has none."""
    run = Run(box, "threads", EVENTS="page-faults,alignment-faults", SAMPLE="none")
    assert faults(run.regions["work"]) == about(10 * PAGES)
    alignment = run.regions["work"]["counters"]["alignment-faults"]
    assert alignment["value"] == (None if box.mode == "denied" else 0)
    assert ("reason" in alignment) == (box.mode == "denied")


def test_each_thread_has_its_own_totals(one_box):
    run = Run(one_box, "threads")
    threads = run.regions["work"]["threads"]
    assert {thread["name"]: (thread["calls"], faults(thread)) for thread in threads} == \
        {f"worker-{n}": (n, about(n * PAGES)) for n in (1, 2, 3, 4)}
    assert run.calls == {"work": 10, "forgotten": 1}, "a thread inherits no open region"
    assert [(t["name"], t["open"]) for t in run.regions["forgotten"]["threads"]] == \
        [("worker-2", True)]
    text = one_box.text("--threads")
    assert re.search(r"^Regions of worker-3 \(\d+\) +Calls.*\nwork +3 ", text, re.M)
    assert re.search(r"^forgotten \* .*\* still open", text, re.M | re.S)


def test_recursion_counts_calls_but_not_time_twice(one_box):
    run = Run(one_box, "recursive")
    assert run.calls == {"descend": 4996, "descend/odd": 5, "descend/odd/leaf": 1}
    assert run.regions["descend"]["elapsed_ns"] <= run.report.json["elapsed_ns"]
    assert faults(run.regions["descend/odd/leaf"]) == about(PAGES)
    assert run.notes == []


def test_unbalanced_ends_are_counted_and_do_no_harm(one_box):
    run = Run(one_box, "unbalanced")
    assert run.calls == {"outer": 1, "outer/inner": 1, "[unnamed]": 1, "after": 1}
    assert '3 ends (first "never begun")' in run.note("ignored")
    assert '1 call (first "inner")' in run.note("cut off")
    stat = one_box.check(one_box.pmushim, "stat", one_box.program("regions"), "unbalanced")
    assert run.note("ignored") in stat.stderr


def test_too_many_names(one_box):
    one_box.check(one_box.program("regions"), "names", 16400, preload=True)
    rows = table(one_box, "--region-table")
    assert {path: int(row["calls"]) for path, row in rows.items()} == \
        {f"item {n}": 1 for n in range(16384)} | {"item 0": 2}
    assert int(rows["item 3000"]["samples"]) > int(rows["item 952"]["samples"]), "a two-digit id"
    text = one_box.text()
    assert "16,364 more regions" in text
    assert re.search(r'16 calls \(first "item 16384"\) .* at most 16,384 regions', text)


def test_too_deep(one_box):
    run = Run(one_box, "deep", 1030)
    assert max(region["depth"] for region in run.regions.values()) == 1024
    assert run.calls["after"] == 1
    assert [run.note("1,024 deep")] == run.notes and '6 calls (first "1024")' in run.notes[0]


def test_names_stay_text(one_box):
    run = Run(one_box, "odd_names")
    assert run.calls == {"x" * 255: 2, '=1+"a",<b>\033[31m\n\\xff': 1}
    assert run.note("cut to 255 bytes")
    shown = r'=1+"a",<b>\x1b[31m\x0a\xff'
    assert shown in one_box.text()
    assert set(table(one_box, "--region-table")) == {"x" * 255, "'" + shown}
    stat = one_box.check(one_box.pmushim, "stat", one_box.program("regions"), "odd_names")
    assert f"Region '{shown}':" in stat.stderr


def test_totals_survive_sigkill(box):
    run = Run(box, "killed", status=137)
    assert run.calls == {"done": 10, "dying": 1}
    assert faults(run.regions["done"]) == about(10 * PAGES)
    assert run.regions["dying"]["open"] and not run.regions["done"]["open"]


def test_regions_open_at_exit_count_up_to_it(one_box):
    regions = Run(one_box, "exit_inside").regions
    assert {path: (region["open"], faults(region)) for path, region in regions.items()} == \
        {"waiting": (True, approx(1000, rel=0.05)), "leaving": (True, approx(2000, rel=0.05))}


def test_a_forked_child_goes_on_from_zero(box):
    run = Run(box, "forked", **BY_PERF)
    assert run.calls == {"before": 1, "across": 1} and run.notes == []
    assert len(run.regions["before"]["threads"]) == 1
    assert [(thread["calls"], faults(thread)) for thread in run.regions["across"]["threads"]] == \
        [(1, approx(1000, abs=150)), (0, approx(3000, abs=150))]


@pytest.mark.parametrize("settings", [{}, BY_PERF], ids=["usage", "perf"])
def test_a_pause_is_left_out(one_box, settings):
    run = Run(one_box, "paused", **settings)
    assert run.calls == {"around": 1, "around/step": 3, "around/late": 0}
    assert {path: faults(region) for path, region in run.regions.items()} == approx(
        {"around": 4000, "around/step": 3000, "around/late": 1000}, rel=0.03)
    assert run.regions["around"]["elapsed_ns"] <= run.told["around"] - 50e6
    assert faults(run.report.json) < 5000


def test_rotation_loses_and_repeats_nothing(one_box):
    run = Run(one_box, "steady", 1300, ROTATE="1s")
    assert len(list(one_box.output.glob("*/*/*.pmu"))) > 1
    assert run.calls == {"around": 1, "around/step": run.told["calls"]}
    assert faults(run.regions["around/step"]) == about(run.told["calls"] * PAGES)
    assert 1.3e9 <= run.regions["around"]["elapsed_ns"] <= run.told["around"] <= \
        run.report.json["elapsed_ns"]
    assert not run.regions["around"]["open"] and len(run.regions["around"]["threads"]) == 1


def test_the_time_of_a_rotation_counts_once(one_box):
    run = Run(one_box, "steady", 1300, ROTATE="1s", SAMPLE="none", under=slow_folders(0.05))
    assert 1.3e9 <= run.regions["around"]["elapsed_ns"] <= run.told["around"]


def test_signal_handlers_may_call_and_jump(one_box):
    run = Run(one_box, "interrupted")
    measured = sum(calls for path, calls in run.calls.items() if path.endswith("handler"))
    left_out = int(run.note("signal handler").split()[1])
    assert measured + left_out == run.told["handled"]
    assert faults(run.regions["after"]) == about(PAGES)
    assert not any(region["open"] for region in run.regions.values())


def test_the_host_may_take_a_counters_descriptor(root_box):
    run = Run(root_box, "displaced", **BY_PERF)
    assert faults(run.regions["moved"]) == about(10 * PAGES)
    lost = run.regions["lost"]["counters"]["page-faults"]
    assert lost["value"] is None and "closed" in lost["reason"] and run.calls["lost"] == 10


def test_counts_that_a_filter_forbids_are_not_shown_as_zero(one_box):
    run = Run(one_box, "confined")
    assert run.calls == {"before": 1, "inside": 3}
    assert faults(run.regions["before"]) == about(PAGES)
    inside = run.regions["inside"]["counters"]["page-faults"]
    assert inside["value"] is None and "seccomp" in inside["reason"]


def test_wall_samples_are_in_their_region(one_box):
    run = Run(one_box, "asleep", SAMPLE="wall")
    asleep = run.regions["asleep"]
    assert asleep["weight"] == approx(asleep["elapsed_ns"] / 1000, rel=0.5)


def test_filter_sort_and_csv(one_box):
    run = Run(one_box, "known")
    burn = run.regions["all/burn"]
    for choice in ("burn", "all/b*"):
        only = one_box.report("--region", choice)
        assert only.weight() == approx(burn["weight"], abs=1) and not only.weight("burn_outside")
        assert [region["path"] for region in only.json["regions"]] == ["all/burn"]
    assert len(one_box.report("--region", "all").json["regions"]) == 4
    missing = one_box.tool("report", "--region", "bum")
    assert missing.status == 1 and 'no region is named "bum"' in missing.stderr

    assert int(table(one_box, "--sort", "region")["all/burn"]["cpu self us"]) == burn["weight"]
    assert re.search(r"% .* \[no region\] +burn_outside", one_box.text("--sort", "region,sym"))
    trees = one_box.text("--sort", "region,sym", "-g", "--no-inline").split("\n\n")
    [tree] = [tree for tree in trees if re.search(r" all/burn +main\n", tree)]
    assert "burn_cpu" in tree and "burn_outside" not in tree
    row = table(one_box, "--region-table", "--threads")["all/touch"]
    assert (row["thread"], row["calls"], int(row["page-faults"])) == \
        ("regions", "20", faults(run.regions["all/touch"]))
    assert re.search(r"^all +1 .*\n(  .*\n)*  touch +20 ", one_box.text(), re.M)


def test_stat(one_box):
    def stat(*flags):
        words = ["stat", *flags, "--", one_box.program("regions"), "threads"]
        return one_box.check(one_box.pmushim, *words).stderr

    assert re.search(r"Region 'work':\n +10 +calls\n", stat())
    assert "work" not in stat("-x,") + stat("-j"), "scripts get only the lines that perf prints"
    assert re.search(r"^work,10,,calls,0\.00%,", stat("-x,", "--per-region", "-r", 2), re.M)
    rows = map(json.loads, stat("-j", "--per-region", "--per-thread").splitlines())
    assert {row["thread"][:8]: float(row["counter-value"]) for row in rows
            if (row.get("region"), row.get("event")) == ("work", "page-faults")} == \
        {f"worker-{n}": about(n * PAGES) for n in (1, 2, 3, 4)}


@pytest.mark.full
def test_pprof_and_html(one_box):
    burn = Run(one_box, "known").regions["all/burn"]
    top = one_box.check(need("go"), "tool", "pprof", "-top", "-unit=us", "-nodefraction=0",
                        "-tagfocus=region=^all/burn$", export(one_box, "pprof")).stdout
    shown = float(re.search(r"accounting for ([\d.]+)us", top)[1])
    assert shown == approx(burn["weight"], abs=1)
    seen = browse(export(one_box, "html"), ["wait", "body[aria-busy=false]"],
                  ["rows", "regions", "#regions"])
    assert seen["complaints"] == []
    assert {row[0]: row[1] for row in seen["regions"]} == \
        {"all": "1", "all/burn": "1", "all/sleep": "20", "all/touch": "20"}
