"""Where profiles go, who can read them, and what happens when they cannot go there."""

import os
import shutil
import stat

import pytest

import harness


def commands(report):
    return sorted(process["command"] for process in report.processes)


def fallback(box):
    return box.tmp / f"pmushim-{box.uid}"


@pytest.mark.parametrize("umask", [0, 0o777])
def test_files_are_private_whatever_the_umask(box, umask):
    box.check("true", preload=True, umask=umask)
    paths = [box.output, *box.output.rglob("*")]
    assert any(path.suffix == ".pmu" for path in paths)
    for path in paths:
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_profile_holds_no_arguments_or_environment(one_box):
    one_box.check("sh", "-c", f"{one_box.program('burn')} 0.05", "secret-argument", preload=True,
                  env={"TOKEN": "secret-variable"})
    stored = b"".join(path.read_bytes() for path in one_box.output.rglob("*.pmu"))
    assert b"burn" in stored and b"secret-" not in stored


def test_missing_folders_are_made(box):
    box.check("true", preload=True, OUTPUT="a/b c/é")
    assert commands(box.report("a/b c/é")) == ["true"]


def test_runs_never_mix(box):
    for command in "true", "sync", "id":
        box.check(command, "--version", preload=True)
    assert commands(box.report()) == ["id"]
    assert "--all" in box.text()
    assert commands(box.report("--all")) == ["id", "sync", "true"]
    [first] = box.output.glob("*-true-*")
    assert commands(box.report("--run", first.name)) == ["true"]


def test_simultaneous_launches_are_separate_runs(one_box):
    one_box.check("sh", "-c", f"for i in $(seq 20); do LD_PRELOAD={one_box.shim} /bin/true & done; "
                  "wait")
    assert [len(list(run.glob("*.pmu"))) for run in one_box.output.iterdir()] == [1] * 20


def test_a_name_joins_launches(box):
    box.check("true", preload=True, RUN="job")
    box.check("id", preload=True, RUN="job")
    assert commands(box.report()) == ["id", "true"]


@pytest.mark.parametrize("output", ["/proc/none", "file", "file/below", "read-only/below"])
def test_unwritable_output_goes_to_a_private_folder(user_box, output):
    user_box.write("file", "mine")
    user_box.mkdir(user_box.dir / "read-only").chmod(0o555)
    [line] = user_box.on_terminal(user_box.program("burn"), 0.1, OUTPUT=output)
    assert str(fallback(user_box)) in line
    assert stat.S_IMODE(fallback(user_box).stat().st_mode) == 0o700
    assert user_box.report(fallback(user_box)).weight("burn_cpu") > 0.05e6
    assert (user_box.dir / "file").read_text() == "mine"


def test_report_finds_a_run_that_fell_back(user_box):
    user_box.dir.chmod(0o555)
    assert user_box.check(user_box.program("burn"), 0.1, preload=True).stderr == ""
    assert str(fallback(user_box)) in user_box.tool("report").stderr + user_box.text()


def test_nowhere_to_write_never_stops_the_host(box):
    result = box.profile(box.program("fork_worker"), OUTPUT="/proc/none", env={"TMPDIR": "/proc"})
    assert (result.status, result.stdout) == (0, "ok\n")


def test_output_removed_during_the_run(box):
    script = f"rm -r pmushim.data; {box.program('fork_worker')}"
    assert box.check("sh", "-c", script, preload=True).stdout == "ok\n"


def test_child_of_another_user_is_part_of_the_run(root_box):
    nobody = [f"--reuid={harness.NOBODY}", f"--regid={harness.NOBODY}", "--clear-groups"]
    root_box.check("setpriv", *nobody, root_box.program("burn"), 0.2, preload=True)
    private = root_box.tmp / f"pmushim-{harness.NOBODY}"
    assert private.stat().st_uid == harness.NOBODY
    assert root_box.report().weight("burn_cpu") > 0.15e6
    assert str(private) in root_box.text()


@pytest.mark.parametrize("link", ["run", "ledger", "fallback"])
def test_planted_link_is_not_followed(box, link):
    target = box.mkdir(box.dir / "target")
    box.mkdir(box.output)
    settings = dict(RUN="job")
    if link == "run":
        (box.output / "job").symlink_to(target)
    elif link == "ledger":
        box.check("true", preload=True, **settings)
        [ledger] = box.output.glob("job/*.ledger")
        ledger.unlink()
        ledger.symlink_to(target / "file")
    else:
        fallback(box).symlink_to(target)
        settings["OUTPUT"] = "/proc/none"
    box.check("true", preload=True, **settings)
    assert os.listdir(target) == []


@pytest.mark.parametrize("planted", ["output link", "fallback folder"])
def test_what_another_user_planted_is_not_used(root_box, planted):
    target = root_box.mkdir(root_box.dir / "target" if planted == "output link"
                            else fallback(root_box))
    if planted == "output link":
        root_box.output.symlink_to(target)
        os.lchown(root_box.output, harness.NOBODY, -1)
        root_box.check("true", preload=True)
    else:
        os.chown(target, harness.NOBODY, -1)
        root_box.check("true", preload=True, OUTPUT="/proc/none")
    assert os.listdir(target) == []


def build_burn(box, *flags):
    box.check("gcc", "-O2", "-D_GNU_SOURCE", "-I", harness.ROOT,
              harness.ROOT / "tests/programs/burn.c", "-o", "burn", *flags)
    return box.dir / "burn"


def make_setuid(path):
    if os.statvfs(path).f_flag & os.ST_NOSUID:
        pytest.skip("the temporary folder is mounted nosuid")
    os.chown(path, harness.NOBODY, -1)
    path.chmod(0o4755)
    return path


def test_nothing_at_all_in_a_setuid_program(root_box):
    # The loader ignores LD_PRELOAD here, so the program is linked with the shim.
    program = build_burn(root_box, "-Wl,--no-as-needed", root_box.shim,
                         f"-Wl,-rpath,{root_box.stage}")
    root_box.check(program, 0.01, OUTPUT=root_box.tmp / "plain")
    assert os.listdir(root_box.tmp) == ["plain"]

    root_box.dir.chmod(0o777)
    result = root_box.check(make_setuid(program), 0.01, OUTPUT=root_box.tmp / "setuid", FREQ="fast")
    assert result.stderr == ""
    assert os.listdir(root_box.tmp) == ["plain"] and os.listdir(root_box.dir) == ["burn"]


def test_record_explains_a_setuid_program(root_box):
    program = root_box.dir / "burn"
    shutil.copy(root_box.program("burn"), program)
    assert "setuid" in root_box.tool("record", "--", make_setuid(program), 0.01).stderr


def test_record_explains_a_static_program(one_box):
    assert "static" in one_box.tool("record", "--", build_burn(one_box, "-static"), 0.01).stderr
