"""The ranks of a job form one run, and its report sets them side by side."""

import csv
import io
import re
import shutil
from pathlib import Path

import pytest
from pytest import approx

from harness import need
from launchers import HYDRA, MPIRUN, build_ranks, launch
from views import export


def slurm(rank, step=0, size=3, **more):
    """What srun tells a task."""
    return dict(SLURM_JOB_ID=77, SLURM_STEP_ID=step, SLURM_PROCID=rank, SLURM_LOCALID=rank,
                SLURM_STEP_NUM_TASKS=size) | more


def runs(box, folder="pmushim.data"):
    return sorted(path.name for path in (box.dir / folder).iterdir())


def ranks_of(job):
    return [rank["rank"] for rank in job["ranks"]]


def table(box, *arguments):
    text = box.check(box.pmushim, "report", "--format", "csv", *arguments).stdout
    return list(csv.DictReader(io.StringIO(text)))


def test_tasks_of_a_step_are_one_run_with_a_straggler(box):
    used = [int(box.check(box.program("burn"), seconds, preload=True, env=slurm(rank)).stdout)
            for rank, seconds in enumerate([0.1, 0.5, 0.1])]
    [run] = runs(box)
    assert run.startswith("slurm-77.0-")
    [job] = box.report().json["jobs"]
    assert (job["name"], job["size"], ranks_of(job)) == (run, 3, [0, 1, 2])
    assert [rank["cpu_ns"] for rank in job["ranks"]] == approx(used, rel=0.1)
    clock = job["counters"]["task-clock"]
    assert [clock["min"], clock["mean"], clock["max"]] == approx(
        [min(used), sum(used) / 3, max(used)], rel=0.1)
    [straggler] = job["stragglers"]
    assert (straggler["rank"], straggler["cause"]) == (1, "work")
    assert re.search(r"Straggler: rank 1 on .* burn_cpu\n", box.text())


def test_steps_and_restarts_do_not_mix(one_box):
    for more in [dict(), dict(step=1), dict(SLURM_RESTART_COUNT=1), dict(SLURM_JOB_ID=78)]:
        one_box.check("true", preload=True, env=slurm(0, **more))
        one_box.check(one_box.pmushim, "record", "true", env=slurm(1, **more))
    assert len(runs(one_box)) == 4
    jobs = one_box.report("--all").json["jobs"]
    assert [ranks_of(job) for job in jobs] == [[0, 1]] * 4
    assert "No profile of 1 rank, from rank 2" in one_box.text()


def test_a_preloaded_batch_script_keeps_its_steps_apart(one_box):
    step = "for r in 0 1; do SLURM_STEP_ID={} SLURM_PROCID=$r /bin/true; done"
    one_box.check("sh", "-c", f"{step.format(0)}; {step.format(1)}", preload=True,
                  env=dict(SLURM_JOB_ID=77, SLURM_PROCID=0))
    assert len(runs(one_box)) == 1
    report = one_box.report()
    assert [ranks_of(job) for job in report.json["jobs"]] == [[0, 1]] * 2
    assert "rank" not in report.processes[0]
    [job] = one_box.report("--job", "slurm-77.1-*").json["jobs"]
    assert job["name"].startswith("slurm-77.1-")


def test_ranks_that_were_not_told_the_run_are_read_with_it(one_box):
    one_box.check("true", preload=True, RUN="launch", env=slurm(0))
    one_box.check("true", preload=True, env=slurm(1))
    assert len(runs(one_box)) == 2
    for flags in [[], ["--run", "launch"]]:
        report = one_box.report(*flags).json
        assert (report["runs"], report["notes"]) == (["launch"], [])
        assert ranks_of(report["jobs"][0]) == [0, 1]


def test_a_child_with_an_empty_environment_keeps_its_rank(one_box):
    one_box.check("sh", "-c", 'env -i LD_PRELOAD="$LD_PRELOAD" /bin/true; :', preload=True,
                  env=slurm(2))
    processes = one_box.report().processes
    assert processes[-1]["command"] == "true"
    assert {process["rank"] for process in processes} == {2}


def test_folders_of_several_hosts(one_box):
    for rank in range(3):
        one_box.check("true", preload=True, OUTPUT=f"node{rank}", env=slurm(rank))
    for rank in range(3):
        shutil.copytree(one_box.dir / f"node{rank}", one_box.dir / "all", dirs_exist_ok=True)
    nodes = ["node0", "node1", "node2"]
    files = sorted(one_box.dir.glob("node*/*/*.pmu"))
    renamed = [shutil.copytree(file.parent, one_box.dir / f"copy-{file.name}") for file in files]
    for folders in [nodes, ["all"], ["node1", "all", "node1"], ["-i", *nodes], files, renamed]:
        report = one_box.report(*folders)
        assert sorted(process["rank"] for process in report.processes) == [0, 1, 2]
        assert len(report.json["runs"]) == 1 and not report.json["notes"]
    one_box.check(one_box.pmushim, "pack", *nodes, "-o", "run.pack")
    assert ranks_of(one_box.report("run.pack").json["jobs"][0]) == [0, 1, 2]
    assert "only with other packs" in one_box.tool("report", "node0", "run.pack").stderr

    one_box.check("true", preload=True, OUTPUT="later")
    assert "nothing was read from node0" in one_box.text("node0", "later")
    assert len(one_box.report("node0", "later", "--all").processes) == 2


def test_packs_of_several_hosts(one_box):
    """One module, of which each pack names different addresses."""
    program = shutil.copy(one_box.program("two_halves"), one_box.dir)
    for rank, seconds in enumerate([(0.1, 0), (0, 0.1)]):
        one_box.check(program, *seconds, preload=True, OUTPUT=f"node{rank}", env=slurm(rank))
        one_box.check(one_box.pmushim, "pack", f"node{rank}", "-o", f"{rank}.pack")
    whole = one_box.report("node0", "node1")
    Path(program).unlink()
    report = one_box.report("0.pack", "1.pack", "0.pack")
    assert report.weight("do_first") > 0 and report.weight("do_second") > 0
    assert sorted(report.stacks) == sorted(whole.stacks)
    assert report.json["runs"] == whole.json["runs"]


def test_each_rank_keeps_its_own_names_and_one_speaks(one_box):
    program = shutil.copy(one_box.program("burn"), one_box.dir)
    said = [one_box.check(one_box.pmushim, "record", program, 0.1, env=slurm(rank)).stderr
            for rank in range(2)]
    assert "recorded" in said[0] and not said[1]
    Path(program).unlink()
    assert one_box.report("--rank", 1).weight("burn_cpu") > 0


def test_rank_as_a_filter_and_a_key(one_box):
    for rank in (0, 5, 70000):
        one_box.check(one_box.program("burn"), 0.1, preload=True, env=slurm(rank, size=70001))
    chosen = one_box.report("--rank", "0,6-80000").processes
    assert [process["rank"] for process in chosen] == [0, 70000]
    rows = table(one_box, "--sort", "rank,sym")
    assert {row["rank"] for row in rows if row["function"] == "burn_cpu"} == {"0", "5", "70000"}
    assert {row["rank"] for row in table(one_box, "--threads")} == {"0", "5", "70000"}
    assert re.search(r" 70000 +burn_cpu\n", one_box.text("--sort", "rank,sym"))
    assert b"burn (rank 5)" in export(one_box, "perfetto").read_bytes()
    page = export(one_box, "html").read_text()
    assert "burn (rank 5)" in page and "3 ranks on 1 host" in page


def test_without_samples_no_rank_is_cleared(one_box):
    for rank in range(3):
        one_box.check("true", preload=True, SAMPLE="none", env=slurm(rank))
    text = one_box.text()
    assert "3 ranks not checked" in text and "No straggler" not in text
    assert one_box.report().json["jobs"][0]["work_ns"] is None


def start_pods(box):
    """Each pod has a host name of its own, and is process 1."""
    own_user = [] if box.uid == 0 else ["--map-root-user"]
    for host, labels in [("web-1", "app=web, zone=eu-1"), ("web-2", "app=web,zone=us-1"),
                         ("db-1", 'app="db",zone=eu-2,host=\x1b[J')]:
        pod = ["unshare", *own_user, "--uts", "--pid", "--fork", "sh", "-c",
               'hostname "$0" && exec "$@"', host]
        if (tried := box.run("true", under=pod)).status:
            pytest.skip(f"no namespaces: {tried.stderr}")
        box.check(box.program("burn"), 0.1, preload=True, under=pod, RUN="shop", LABELS=labels)


def test_pods_join_by_name_and_carry_labels(one_box):
    start_pods(one_box)
    assert runs(one_box) == ["shop"]
    assert one_box.report().processes[0]["labels"] == dict(app="web", zone="eu-1")
    text = one_box.text()
    assert re.search(r"\nweb-1 +1 .* app=web,zone=eu-1\n", text) and "\x1b" not in text
    for flags, hosts in [("--label app=web", "web-1 web-2"), ("--label zone=eu-*", "web-1 db-1"),
                         ("--label app=web --label zone=eu-*", "web-1"), ("--label host", "db-1"),
                         ("--label zone=us-1,zone=eu-2", "web-2 db-1"), ("--host d*", "db-1")]:
        processes = one_box.report(*flags.split()).processes
        assert [process["host"] for process in processes] == hosts.split(), flags
    rows = table(one_box, "--sort", "host,labels")
    assert ("web-2", "app=web,zone=us-1") in {(row["host"], row["labels"]) for row in rows}


@pytest.mark.full
def test_pprof_has_ranks_and_labels(one_box):
    start_pods(one_box)
    one_box.check(one_box.program("burn"), 0.1, preload=True, RUN="shop", env=slurm(0))
    tags = one_box.check(need("go"), "tool", "pprof", "-tags", export(one_box, "pprof")).stdout
    found = {part.split(":")[0].strip(): set(re.findall(r"%\): (.*)", part))
             for part in tags.strip().split("\n\n")}
    assert (found["rank"], found["app"]) == ({"0"}, {"web", "db"})
    assert "db-1" in found["host"] and found["label_host"] == {r"\x1b[J"}


@pytest.mark.full
def test_mpirun_finds_the_planted_rank_and_no_other(box):
    program = build_ranks(box)
    for slow, expected in [(2, [(2, "work", "refine_mesh")]), (-1, [])]:
        output = f"slow{slow}"
        launch(box, MPIRUN, "-np", 4, box.pmushim, "record", "-o", output, "--", program, slow)
        assert len(runs(box, output)) == 1
        [job] = box.report(output).json["jobs"]
        assert (ranks_of(job), job["ranks_checked"]) == ([0, 1, 2, 3], 4)
        assert [(one["rank"], one["cause"], one["function"])
                for one in job["stragglers"]] == expected
    assert "No straggler" in box.text(output)


@pytest.mark.full
@pytest.mark.parametrize("launcher", [MPIRUN, HYDRA], ids=["openmpi", "hydra"])
def test_each_way_to_launch_gives_one_run(user_box, launcher):
    box = user_box
    wrapped = ["sh", "-c", "/bin/true; :"]
    ways = [dict(arguments=[box.pmushim, "record", *wrapped]),
            dict(arguments=["env", f"LD_PRELOAD={box.shim}", *wrapped]),
            dict(arguments=wrapped, preload=True),
            dict(arguments=wrapped, before=[box.pmushim, "record"])]
    for count, way in enumerate(ways, 1):
        launch(box, launcher, "-np", 3, *way.pop("arguments"), **way)
        assert len(runs(box)) == count
        [job] = box.report().json["jobs"]
        assert (job["size"], ranks_of(job)) == (3, [0, 1, 2])


@pytest.mark.parametrize("text", ["labels = app=web,source=git,zone=eu\nfreq = 99",
                                  "labels = app = web,\n  source = git,\n  zone = eu\nfreq = 99",
                                  "labels =\n  app=web\n  source=git\n  zone=\"eu\"\nfreq = 99",
                                  "  labels = app=web, source=git,\n  zone=eu\n  freq = 99"])
def test_labels_may_go_on_in_the_next_line(one_box, text):
    one_box.check(one_box.pmushim, "record", "--config", one_box.write("my.ini", text), "true")
    assert one_box.report().processes[0]["labels"] == dict(app="web", source="git", zone="eu")
