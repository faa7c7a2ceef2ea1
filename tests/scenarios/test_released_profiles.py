"""What a release stored opens whole, with the figures that its own tool gave."""

import json
import re
import tarfile

import pytest

import harness

ARCHIVES = sorted((harness.ROOT / "tests/profiles").glob("*.tar.xz"))
COMMANDS = {"report": ["report"], "half": ["report", "--time", "0,50%"], "sched": ["sched"]}
# Words may change, and most names need the binaries.
MAY_DIFFER = {"notes", "reason", "no_switches_reason", "stack", "functions"}
OF_BINARIES = "^no names|--symfs|kernel"


def readings():
    for archive in ARCHIVES:
        with tarfile.open(archive) as tar:
            for name in tar.getnames():
                if name.endswith(".json"):
                    yield pytest.param(archive, name, id=f"{archive.name}:{name}")


def assert_holds(now, then, place):
    """Today's tool may have more members."""
    if isinstance(then, dict):
        for key in then.keys() - MAY_DIFFER:
            assert_holds(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert now == then, place


def has_stored_name(run, function):
    modules = {"recorded": {"two_halves"}, "kernel.pack": {function["module"]}}
    return function["module"] in modules.get(run, {"[jit]"})


@pytest.mark.parametrize("archive, name", readings())
def test_figures_are_as_they_were(one_box, archive, name):
    one_box.check("tar", "-xf", archive)
    run, view, _ = name.removeprefix("read/").rsplit(".", 2)
    then = json.loads((one_box.dir / name).read_text())
    now = json.loads(one_box.check(one_box.pmushim, *COMMANDS[view], "-i", f"runs/{run}",
                                   "--format", "json").stdout)
    assert_holds(now, then, run)
    notes = [note for note in now.get("notes", []) if not re.search(OF_BINARIES, note)]
    assert len(notes) == len(then.get("notes", [])), notes
    functions = {(row["module"], row["name"]): row for row in now.get("functions", [])}
    for row in then.get("functions", []):
        if has_stored_name(run, row):
            assert_holds(functions[row["module"], row["name"]], row, row["name"])
