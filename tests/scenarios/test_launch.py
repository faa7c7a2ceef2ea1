"""What `record` and `stat` do around the command that they start."""

import os
import shutil
import signal

import pytest
from harness import need

either = pytest.mark.parametrize("command", ["record", "stat"])


@either
@pytest.mark.parametrize("words, status", [
    (["sh", "-c", "exit 7"], 7), (["sh", "-c", "kill -KILL $$"], 137),
    (["no-such-program"], 127), (["/etc/passwd"], 126), ([], 2)])
def test_passes_on_the_status(one_box, command, words, status):
    assert one_box.tool(command, "--", *words).status == status
    assert not list(one_box.tmp.iterdir())


@either
@pytest.mark.parametrize("flags, settings, words", [
    ([], dict(FREQ="fast"), 'PMUSHIM_FREQ: "fast"'),
    ([], dict(EVNETS="cs"), "did you mean PMUSHIM_EVENTS?"),
    (["--events", "cylces"], {}, '--events: unknown event "cylces"'),
    (["--config", "my.ini"], {}, 'my.ini:2: events: unknown event "fualts"'),
    (["--evnets", "cs"], {}, 'did you mean "events"?'),
])
def test_a_mistake_starts_nothing(one_box, command, flags, settings, words):
    one_box.write("my.ini", "# mine\r\nevents = fualts\r\n")
    result = one_box.tool(command, *flags, "echo", "started", **settings)
    assert (result.status, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert words in result.stderr


@either
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_reaches_the_command(one_box, command, number):
    script = f"trap 'exit 5' {int(number)}; echo ready; while :; do sleep 0.01; done"
    with one_box.start(one_box.pmushim, command, "sh", "-c", script) as process:
        assert process.stdout.readline() == "ready\n"
        process.send_signal(number)
        stderr = process.communicate(timeout=60)[1]
    assert process.returncode == 5
    assert ("task-clock" if command == "stat" else "recorded") in stderr


def test_ctrl_c_still_gives_the_counts(one_box):
    with one_box.start(one_box.pmushim, "stat", "sh", "-c", "echo; exec sleep 60") as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert "task-clock" in process.communicate(timeout=60)[1]
    assert process.returncode == -signal.SIGINT


@either
def test_the_command_gets_our_signal_state(one_box, command):
    launcher = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=USR1"]
    words = ["env", "-u", "LD_PRELOAD", "grep", "^Sig[BI]", "/proc/self/status"]
    assert (one_box.check(*launcher, one_box.pmushim, command, *words).stdout
            == one_box.check(*launcher, *words).stdout)


def test_flags_override_variables_and_the_file(one_box):
    one_box.write("my.ini", "output = from-file\nmax-stack = 7\n")
    result = one_box.tool("record", "-F", "1k", "-e", "cpu", "-e", "faults", "env", PERIOD=5,
                          CONFIG="my.ini", env={"LD_PRELOAD": "libm.so.6 /elsewhere/libpmushim.so"})
    seen = dict(line.split("=", 1) for line in result.stdout.splitlines())
    assert seen["LD_PRELOAD"] == f"{one_box.shim}:libm.so.6"
    assert (seen["PMUSHIM_FREQ"], seen["PMUSHIM_SAMPLE"]) == ("1000", "cpu,faults")
    assert seen["PMUSHIM_CONFIG"] == str(one_box.dir / "my.ini")
    assert "PMUSHIM_PERIOD" not in seen
    assert "`pmushim report from-file`" in result.stderr


def test_a_named_run_joins_launches_but_is_not_inherited(one_box):
    for _ in range(2):
        one_box.check(one_box.pmushim, "record", "true", RUN="job")
    assert len(one_box.report().processes) == 2
    one_box.check(one_box.pmushim, "record", "--run", "outer", one_box.pmushim, "record", "true")
    assert len(list(one_box.output.iterdir())) == 3


def test_says_where_an_unwritable_run_went(user_box):
    result = user_box.tool("record", "-o", "/proc/nowhere", "true")
    folder = user_box.tmp / f"pmushim-{user_box.uid}"
    assert result.status == 0 and f"`pmushim report {folder}`" in result.stderr
    assert user_box.report(folder).processes[0]["command"] == "true"


def test_finds_the_shim_in_an_installed_tree(one_box):
    tool = one_box.mkdir(one_box.mkdir(one_box.dir / "my tools") / "bin") / "pmushim"
    shutil.copy(one_box.pmushim, tool)
    result = one_box.run(tool, "record", "true")
    assert result.status == 1 and "cannot find libpmushim.so" in result.stderr
    shutil.copy(one_box.shim, one_box.mkdir(tool.parent.parent / "lib"))
    assert "recorded" in one_box.check(tool, "record", "true").stderr


@either
def test_explains_a_static_program_or_interpreter(one_box, command):
    one_box.write("a.c", "int main(void) { return 3; }")
    one_box.check(need("gcc"), "-static", "a.c")
    one_box.write("script", f"#!{one_box.dir}/a.out\n").chmod(0o755)
    for program, words in (("./a.out", "it is"), ("./script", f"{one_box.dir}/a.out is")):
        result = one_box.tool(command, program)
        assert (result.status, result.stderr.count("\n")) == (3, 1)
        assert f"{words} statically linked" in result.stderr


def test_explains_a_setuid_program(user_box):
    program = need("mount")
    if not os.stat(program).st_mode & 0o4000 or os.statvfs(program).f_flag & os.ST_NOSUID:
        pytest.skip("mount is not setuid here")
    result = user_box.tool("record", program, "--version")
    assert result.status == 0 and "is setuid" in result.stderr


def test_explains_another_architecture(one_box):
    image = bytearray(open(need("true"), "rb").read())
    image[18] = 22  # e_machine: s390
    one_box.write("foreign", bytes(image)).chmod(0o755)
    assert "another architecture" in one_box.tool("record", "./foreign").stderr
