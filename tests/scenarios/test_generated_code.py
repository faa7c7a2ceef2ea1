"""Names from perf maps and jitdump files stay with the run, whatever becomes of the files."""

import contextlib
import os
from pathlib import Path

import pytest
from pytest import approx

import harness

BURN = 0.15
LEAST = 0.6 * BURN * 1e6  # microseconds


def map_of(pid):
    return Path(f"/tmp/perf-{int(pid)}.map")


@contextlib.contextmanager
def own_jit(box, *steps, before="", **options):
    """Yields the running program. The shell runs `before` under the same pid, without the shim."""
    script = f'{before}\nLD_PRELOAD={box.shim} exec "$@"'
    with box.start("sh", "-c", script, "sh", box.program("own_jit"), *steps, stdin=-1,
                   **options) as process:
        process.map = map_of(process.stdout.readline())
        try:
            yield process
        finally:
            process.map.unlink(missing_ok=True)


def report_of(box, *steps, **options):
    """The report, made once the runtime's files are gone."""
    with own_jit(box, *steps, **options) as process:
        process.communicate("\n", harness.TIMEOUT)
    for dump in box.dir.glob("jit-*.dump"):
        dump.unlink()
    return box.report()


def named(report, name):
    return sum(weight for frames, weight in report.stacks
               if f";main;{name};burn_cpu" in ";".join(frames) and frames[0] == "_start")


@pytest.mark.parametrize("kind", ["map", "dump"])
def test_an_address_has_each_name_in_turn(box, kind):
    report = report_of(box, kind, "first one", "run", BURN, kind, "second", "run", 2 * BURN)
    assert named(report, "first one") == approx(BURN * 1e6, rel=0.3)
    assert named(report, "second") == approx(2 * BURN * 1e6, rel=0.3)
    assert report.weight("[generated code]") == 0


@pytest.mark.parametrize("steps", [
    ("map", "work", "run", BURN, "kill"),
    ("run", BURN, "map", "work"),
    ("map", "work", "fork", "run", BURN),
    ("dump", "work", "move", "run", BURN),
    ("pad", 200000, "map", "work", "run", BURN),
    ("map", "old", "run", 0.03, "remap", "map", "work", "pad", 9, "run", BURN),
], ids=["killed", "named late", "forked", "moved", "large", "rewritten"])
def test_names_are_kept(one_box, steps):
    assert named(report_of(one_box, *steps), "work") > LEAST


def test_a_child_alone_and_a_pack_have_the_names(one_box):
    child = report_of(one_box, "map", "work", "fork", "run", BURN).processes[-1]["pid"]
    assert named(one_box.report("--pid", child), "work") > LEAST
    one_box.check(one_box.pmushim, "pack", "-o", "packed")
    assert named(one_box.report("packed"), "work") > LEAST


@pytest.mark.parametrize("steps", [
    ("map", "old", "map", "work", "pad", 20000, "run", 2.1),
    ("map", "work", "run", 1.05, "pad", 300000, "run", 2.1),
    ("map", "work", "pad", 20000, "run", 1.05, "fork", "run", 1.05),
    ("dump", "work", "flush", "run", 1.05, "move", "flush", "run", 2.1),
], ids=["named twice", "crowded", "forked", "moved"])
def test_a_window_takes_only_the_earlier_names_that_it_needs(one_box, steps):
    report_of(one_box, *steps, ROTATE="1s")
    windows = sorted(one_box.output.glob("*/*/*.pmu"))
    reports = [one_box.report(path) for path in windows]
    in_all = sum(named(report, "work") for report in reports)
    assert named(one_box.report(), "work") == approx(in_all, abs=100) and in_all > 1.9e6
    assert not any(report.weight("[generated code]") for report in reports)
    assert len(windows) > 2 and windows[-1].stat().st_size < 100_000
    stored = sum(path.read_bytes().count(b"other_function_") for path in windows)
    assert stored == (steps[steps.index("pad") + 1] if "pad" in steps else 0)


def test_in_a_pid_namespace_with_its_own_tmp(root_box):
    under = [harness.need("unshare"), "--pid", "--fork", "--mount"]
    if root_box.run(*under, "mount", "-t", "tmpfs", "none", "/mnt").status:
        pytest.skip("namespaces or mounts are not allowed")
    # The new /tmp hides the test's own folders, so they are bound into it.
    script = """mount -t tmpfs none /mnt && for each in "$1" "$2"; do
                    mkdir -p "/mnt/${each#/tmp/}" && mount --bind "$each" "/mnt/${each#/tmp/}"
                done && mount --rbind /mnt /tmp && shift 2 && exec "$@" """
    under += ["sh", "-c", script, "sh", root_box.stage, root_box.dir]
    result = root_box.profile(root_box.program("own_jit"), "map", "work", "run", BURN, under=under)
    assert result.stdout == "1\n", result.stderr
    assert named(root_box.report(), "work") > LEAST


EVERYTHING = "echo '1000 7fffffffffff wrong' >/tmp/perf-$$.map"


@pytest.mark.parametrize("steps", [(), ("pad", 1)], ids=["untouched", "appended to"])
def test_an_earlier_processs_map_is_not_believed(one_box, steps):
    report = report_of(one_box, *steps, "run", BURN, before=EVERYTHING)
    assert named(report, "[generated code]") > LEAST


@pytest.mark.parametrize("kind", ["another user's", "symbolic link", "hard link", "pipe"])
def test_a_planted_map_is_not_read(root_box, kind):
    other = root_box.write("other", "1000 7fffffffffff wrong\n")
    with own_jit(root_box, "pause", "run", BURN) as process:
        if kind == "pipe":
            os.mkfifo(process.map)
        elif kind == "another user's":
            process.map.write_text(other.read_text())
            os.chown(process.map, harness.NOBODY, harness.NOBODY)
        elif kind == "symbolic link":
            process.map.symlink_to(other)
        else:
            process.map.hardlink_to(other)
        process.communicate("\n", harness.TIMEOUT)
    assert named(root_box.report(), "[generated code]") > LEAST
    assert f"{process.map} was not read" in root_box.text()


def test_off(one_box):
    report = report_of(one_box, "map", "work", "run", BURN, JIT="off")
    assert named(report, "[generated code]") > LEAST
