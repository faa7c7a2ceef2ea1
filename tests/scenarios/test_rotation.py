"""Under rotation nothing is lost at a boundary, any window can be reported, and disk is bounded."""

import gzip
import shutil
import signal
import socket
import time
from pathlib import Path

import pytest
from pytest import approx

import harness
import phases


def windows(box):
    return sorted(int(path.name.partition("-")[0]) for path in box.output.glob("*/*-*/"))


def next_window():
    time.sleep(1.01 - time.time() % 1)


def test_windows_add_up_to_the_whole_run(box):
    with phases.running(box, ROTATE="1s", EVENTS="task-clock,page-faults,cpu-migrations") as burn:
        used = burn("first", 0.1)
        next_window()
        used += burn("second", 0.1)
        next_window()
        used += burn("third", 0.1)
    whole = box.report()
    [process] = whole.processes
    [thread] = [thread for thread in process["threads"] if thread["tid"]]
    assert process["complete"] and len(windows(box)) >= 3
    assert thread["cpu_ns"] / 1e3 == approx(used, abs=20e3)
    assert whole.sampled_us == approx(used, abs=25e3)
    parts = [box.report("--window", window) for window in windows(box)]
    assert sum(part.total("samples") for part in parts) == thread["samples"]
    assert sum(part.threads[0]["cpu_ns"] for part in parts) == approx(thread["cpu_ns"], abs=5e6)
    assert sum(part.threads[0]["counters"]["page-faults"]["value"] for part in parts) == \
        thread["counters"]["page-faults"]["value"]
    assert not any(part.weight("first") and part.weight("third") for part in parts)
    listed = box.check(box.pmushim, "windows").stdout.splitlines()[1:]
    assert [int(line.split()[0]) for line in listed] == windows(box)


def test_a_process_whose_first_window_ends_as_it_starts_is_one(one_box):
    time.sleep(1.7 - time.time() % 1)
    one_box.profile(one_box.program("burn"), 0.05, ROTATE="1s", under=harness.slow_folders(0.4))
    [process] = one_box.report().processes
    assert process["complete"] and len(windows(one_box)) >= 2


def test_windows_are_chosen_by_time_and_exported(one_box):
    box = one_box
    with phases.running(box, ROTATE="1s") as burn:
        burn("first", 0.05)
        next_window()
        boundary = int(time.time())
        burn("second", 0.05)
        assert box.report("--window", "last").threads  # the open one is not the last that is over
        assert box.check(box.pmushim, "windows").stdout.rstrip().endswith("open")
    date = time.strftime("%Y-%m-%dT%H:%M:%S+02:00", time.gmtime(boundary + 7200))
    before, after = box.report("--until", date), box.report("--since", f"@{boundary}")
    assert before.weight("first") and not before.weight("second")
    assert after.weight("second") and not after.weight("first")
    assert box.report("--since", "1h ago").weight() == box.report().weight()
    box.check(box.pmushim, "report", "--since", boundary, "--format", "pprof", "-o", "out.pb.gz")
    exported = gzip.decompress((box.dir / "out.pb.gz").read_bytes())
    assert b"second" in exported and b"first" not in exported
    box.check(box.pmushim, "pack", "-o", "run.pack")
    assert box.report("run.pack").stacks == box.report().stacks
    for words, status in [(["--until", "1d"], 1), (["--since", "teatime"], 2)]:
        assert box.tool("report", *words).status == status


def test_threads_go_on_across_boundaries(box):
    result = box.check(box.program("churn"), 2.2, preload=True, ROTATE="1s", FREQ="10k")
    report = box.report()
    made, used = map(float, result.stdout.split())
    assert len(windows(box)) >= 3 and len(report.processes) == 1
    assert sum(1 for thread in report.threads if thread["tid"]) == made + 1
    assert report.cpu_ns == approx(used, rel=0.03, abs=20e6)
    assert report.weight() * 1e3 == approx(used, rel=0.2)


def test_not_one_sample_is_lost_at_a_boundary(user_box):
    box = user_box
    result = box.check(box.program("faults"), 3, preload=True, ROTATE="1s", SAMPLE="page-faults",
                       PERIOD=1)
    assert len(windows(box)) > 3
    # Very rarely, a page faults twice.
    assert box.report().weight("touch") - int(result.stdout) in (0, 1)


def test_old_windows_are_removed_and_a_kill_loses_nothing(box):
    with phases.running(box, ROTATE="1s", KEEP="1s") as burn:
        for _ in range(5):
            burn("first", 0.02)
            next_window()
        used = burn("second", 0.1)
        burn.host.send_signal(signal.SIGKILL)
    assert max(windows(box)) - min(windows(box)) <= 3
    report = box.report()
    assert not report.processes[0]["complete"] and report.weight("second") > 0
    if report.weight("first"):
        assert report.weight("second") == approx(used, abs=25e3)


@pytest.mark.parametrize("taken_away", [False, True])
def test_the_size_cap_removes_old_windows_rather_than_new_samples(one_box, taken_away):
    box = one_box
    with phases.running(box, ROTATE="1s", MAX_SIZE="40K", FREQ=200) as burn:
        for _ in range(11):
            burn("first", 0.03)
            next_window()
            if taken_away and len(windows(box)) > 3:
                shutil.rmtree(next(box.output.glob(f"*/{windows(box)[0]}-*")))
        used = burn("second", 0.1)
    assert sum(path.stat().st_size for path in box.output.glob("*/*/*.pmu")) <= 40 << 10
    assert 1 < len(windows(box)) < 11
    assert box.report().weight("second") == approx(used, abs=25e3)


def test_memory_and_mappings_are_flat(one_box):
    with phases.running(one_box, ROTATE="1s") as burn:
        mapped = []
        for _ in range(4):
            next_window()
            burn("first", 0.02)
            mapped.append(Path(f"/proc/{burn.host.pid}/maps").read_text().count(".pmu"))
    assert mapped == [2] * 4


def test_a_run_without_windows_says_so(one_box):
    one_box.check("true", preload=True, RUN="123")
    for words in (["windows"], ["report", "--since", "1h"]):
        result = one_box.tool(*words)
        assert result.status == 1 and "PMUSHIM_ROTATE" in result.stderr


def test_a_worker_of_another_user_removes_its_own_windows(root_box):
    box = root_box
    box.mkdir(box.output).chmod(0o755)
    box.check(box.program("worker_apart"), "user", 6, preload=True, ROTATE="1s", KEEP="1s")
    assert 0 < len(list(box.tmp.glob("pmushim-65534/*/*/*.pmu"))) <= 4
    assert "1 process could not write" in box.text()


def test_a_file_that_is_still_written_is_not_removed(root_box):
    root_box.check(root_box.program("worker_apart"), "jail", 5, preload=True, ROTATE="1s",
                   KEEP="1s")
    assert len({process["pid"] for process in root_box.report().processes}) == 2


def test_the_size_cap_removes_nothing_of_another_host(one_box):
    box = one_box
    window = box.output / "service" / f"{int(time.time()) - 9}-{int(time.time()) - 8}"
    window.mkdir(parents=True)
    host = socket.gethostname()
    for name in (host, f"rank3-{host}", f"my{host}", f"my-{host}", f"{host}-2"):
        (window / f"{name}-1-a.pmu").write_bytes(b"x" * 8192)
    (window.parent / f"{host}.ledger").write_bytes((1 << 20).to_bytes(8, "little"))
    box.check("true", preload=True, RUN="service", ROTATE="1s", MAX_SIZE="16K")
    assert {path.name[:-8] for path in window.iterdir()} == {f"my{host}", f"my-{host}", f"{host}-2"}


def test_a_sleep_does_not_stretch_a_window(one_box):
    with phases.running(one_box, ROTATE="1s") as burn:
        time.sleep(2)
        burn("first", 0.02)
    for window in windows(one_box)[:-1]:
        assert one_box.report("--window", window).json["elapsed_ns"] <= 1.5e9


def test_a_turn_at_exit_fits_a_small_stack(one_box):
    result = one_box.check(one_box.program("end_on_small_stack"), 2, preload=True, ROTATE="1s")
    assert result.stdout == "ok\n"


def test_machine_wide_counters_that_did_not_open_move_too(user_box):
    with phases.running(user_box, ROTATE="1s", EVENTS="uncore_imc_0/event=0xff/",
                        SYSFS=shutil.copytree(harness.ROOT / "tests/events/sysfs/skx",
                                              user_box.dir / "sys")) as burn:
        for _ in range(4):
            next_window()
            burn("first", 0.02)
    assert burn.host.returncode == 0
