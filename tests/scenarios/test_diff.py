"""pmushim diff on real runs. tests/unit/compare_test.c has the rules, on exact numbers."""

import json

import pytest

from harness import ROOT, need
from views import AWKWARD_FUNCTION, record


def changes(box, *arguments):
    found = json.loads(box.check(box.pmushim, "diff", "--format", "json", *arguments).stdout)
    return {row["name"]: row["total"] for row in found["events"][0]["functions"]}


def test_only_the_function_that_doubled_has_changed(box):
    record(box, 0.5, 0.5, OUTPUT="old")
    record(box, 0.5, 1.2, OUTPUT="new")
    rows = changes(box, "old", "new")
    assert rows["do_second"]["beyond_noise"] and not rows["do_first"]["beyond_noise"]
    assert rows["do_second"]["change"] == pytest.approx(700_000, rel=0.1)

    failed = box.tool("diff", "old", "new", "--fail-above", "20%")
    assert failed.status == 1 and "cpu in do_second" in failed.stderr
    assert "do_first" not in failed.stderr
    assert [line for line in failed.stdout.splitlines() if "do_first" in line and " ~ " in line]
    assert AWKWARD_FUNCTION in failed.stdout
    assert box.tool("diff", "old", "new", "--fail-above", "300%").status == 0
    assert box.tool("diff", "new", "old", "--fail-above", "20%").status == 0
    assert box.tool("diff", "old", "new", "--fail-above", "20%", "-S", "do_first").status == 0


def test_one_folder_gives_its_last_two_runs(one_box):
    record(one_box, 0.4, 0)
    alone = one_box.tool("diff")
    assert alone.status == 1 and "run" in alone.stderr
    record(one_box, 0, 0)
    record(one_box, 0, 0.3)
    rows = changes(one_box)
    assert rows["do_second"]["change"] == pytest.approx(300_000, rel=0.1)
    assert rows.get("do_first", {"before": 0})["before"] < 50_000
    assert "newest of" not in one_box.tool("diff").stdout

    oldest, _, newest = sorted(one_box.output.iterdir(), key=lambda run: run.stat().st_mtime)
    rows = changes(one_box, "--run", oldest.name, "--run", newest.name)
    assert rows["do_first"]["change"] == pytest.approx(-400_000, rel=0.1)


def test_a_pack_keeps_the_names_of_a_binary_that_is_rebuilt(one_box):
    for level in ("-O1", "-O2"):
        one_box.check(need("gcc"), level, "-D_GNU_SOURCE", f"-I{ROOT}", "-pthread",
                      ROOT / "tests/programs/two_halves.c", "-o", "app")
        one_box.check("./app", 0.3, 0.3, preload=True, OUTPUT=f"run{level}")
        one_box.check(one_box.pmushim, "pack", f"run{level}", "-o", f"pack{level}")
    row = changes(one_box, "pack-O1", "run-O2")["do_first"]
    assert row["before"] == pytest.approx(row["after"], rel=0.1) and not row["beyond_noise"]

    # Without the pack the old names are gone, and no function may pass for new.
    rows = changes(one_box, "run-O1", "run-O2")
    assert "do_first" not in rows and not rows["[all code in the program]"]["beyond_noise"]
    assert "app is compared as a whole" in one_box.tool("diff", "run-O1", "run-O2").stdout


def test_record_keeps_the_names_of_a_binary_that_is_rebuilt(one_box):
    box = one_box
    for level, second in (("-O1", 0.3), ("-O2", 0.9)):
        box.check(need("gcc"), level, "-D_GNU_SOURCE", f"-I{ROOT}", "-pthread",
                  ROOT / "tests/programs/two_halves.c", "-o", "app")
        box.check(box.pmushim, "record", "--", "./app", 0.3, second)
    rows = changes(box)
    assert rows["do_second"]["change"] == pytest.approx(600_000, rel=0.1)
    assert not rows["do_first"]["beyond_noise"]
    assert "has changed since the run" in box.text("--all")


@pytest.mark.parametrize("arguments", [
    ["--fail-above", "0.2"], ["--fail-above", "-5%"], ["--fail-above", "much"], ["a", "b", "c"],
    ["--run", "a"], ["--format", "pprof"], ["--all"]])
def test_wrong_usage(one_box, arguments):
    result = one_box.tool("diff", *arguments)
    assert result.status == 2 and result.stderr.startswith("pmushim: ")
