"""At a limit the host lives, the totals stay right, and the report names the cause."""

import re

import pytest
from pytest import approx

from truth import assert_totals


def stored_bytes(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def assert_names(box, cause):
    text = box.text()
    assert re.search(cause, text, re.I), text


def test_size_cap(box):
    result = box.check(box.program("varied_stacks"), preload=True, MAX_SIZE="64K")
    assert stored_bytes(box.output) <= 68 << 10
    report = box.report()
    assert report.weight("burn_cpu") > 0
    assert_totals(report, result)
    assert_names(box, "size cap|PMUSHIM_MAX_SIZE")


def test_size_cap_holds_for_a_whole_tree(box):
    script = f"for i in $(seq 200); do {box.program('burn')} 0.005; done"
    result = box.check("sh", "-c", script, preload=True, MAX_SIZE="64K")
    assert stored_bytes(box.output) <= 68 << 10
    own = sum(map(int, result.stdout.split()))
    assert 0.9 * own <= box.report().cpu_ns <= result.cpu_ns


def test_file_size_limit(box):
    result = box.check(box.program("varied_stacks"), preload=True,
                       under=["prlimit", f"--fsize={64 << 10}"])
    assert_totals(box.report(), result)
    assert_names(box, "file.size|RLIMIT_FSIZE")


@pytest.mark.parametrize("size, prepare", [("64k", ":"), ("64k", "fallocate -l 64k disk/filler")],
                         ids=["fills", "already-full"])
def test_full_disk(root_box, size, prepare):
    box = root_box
    if box.run("unshare", "--mount", "true").status != 0:
        pytest.skip("no mount namespaces")
    script = (f'mkdir disk && mount -t tmpfs -o size={size} none disk && {prepare} && "$@" && '
              "mkdir -p disk/out && cp -r disk/out pmushim.data")
    result = box.check(box.program("varied_stacks"), preload=True, OUTPUT="disk/out",
                       under=["unshare", "--mount", "sh", "-c", script, "sh"])
    assert result.stdout == "ok\n"
    if prepare == ":":
        assert_totals(box.report(), result, within=0.05)
        assert_names(box, "disk")
    else:
        assert box.report(box.tmp / "pmushim-0").weight("burn_cpu") > 0.8e6


@pytest.mark.parametrize("limit, measured", [
    ("--nofile=8", True), ("--memlock=0", True), ("--as=67108864", True), ("--nproc=1:", True),
    ("--stack=65536", True), ("--nofile=4", False), ("--fsize=0", False), ("--fsize=100", False),
    ("--sigpending=0", False), ("--as=8388608", False), ("--data=4194304", False),
])
def test_started_under_a_low_limit(box, limit, measured):
    preload = ["env", f"LD_PRELOAD={box.shim}"]
    command = [box.program("burn"), 0.1]
    if box.run("prlimit", limit, "env", *command).status != 0:
        pytest.skip("the program does not start under this limit even alone")
    assert int(box.check("prlimit", limit, *preload, *command).stdout) > 0.1e9
    assert not measured or box.report().weight("burn_cpu") > 0.07e6


def test_more_named_counters_than_descriptors(box):
    box.check(box.program("many_threads"), "live", 200, preload=True,
              EVENTS="cpu-migrations,alignment-faults", under=["prlimit", "--nofile=128"])
    report = box.report()
    counters = [counter for thread in report.threads for counter in thread["counters"].values()]
    assert any(counter["value"] is None for counter in counters)
    assert all(counter["value"] is not None or counter["reason"] for counter in counters)
    assert report.weight("burn_cpu") > 0.15e6


def test_ten_thousand_live_threads(box):
    command = [box.program("many_threads"), "live", 10000]
    alone = box.run(*command)
    if alone.status != 0:
        pytest.skip("this system does not allow 10,000 threads")
    result = box.check(*command, preload=True)
    report = box.report()
    assert len(report.threads) == 10002
    assert report.weight("burn_cpu") == approx(0.2e6, abs=0.04e6)
    assert int(result.stdout) - int(alone.stdout) <= 2048 + 32 * 10000, "KiB of memory"


@pytest.mark.full
def test_a_million_short_threads(box):
    result = box.check(box.program("many_threads"), "short", 1000000, preload=True, timeout=900)
    assert int(result.stdout) < 64 << 10, "KiB of memory"
    folded = box.check(box.pmushim, "report", "--format", "folded").stdout
    assert "burn_cpu" in folded
    assert sum(int(line.split()[-1]) for line in folded.splitlines()) <= 1.1 * result.cpu_ns / 1e3
