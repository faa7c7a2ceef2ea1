"""What a user sees of the shim: its one line, its complaints, and the host's environment."""

import os

import pytest


def test_silent_without_a_terminal(box):
    result = box.profile("sh", "-c", "echo out; /bin/echo err >&2; exit 9")
    assert (result.status, result.stdout, result.stderr) == (9, "out\n", "err\n")


@pytest.mark.parametrize("command", [
    ["bash", "-c", "/bin/true; (:); /bin/true | /bin/true; :"],
    ["sh", "-c", "/bin/true; exec /bin/true"],
    ["sleep", "0"],  # closes stderr in an atexit handler, as all of coreutils does
], ids=["children", "exec", "closes-stderr"])
def test_one_line_on_a_terminal(box, command):
    [line] = box.on_terminal(*command)
    assert "pmushim report" in line


def test_the_command_in_that_line_works(one_box):
    [line] = one_box.on_terminal("true", OUTPUT="my profile's $HOME")
    command = line[line.index("pmushim report"):].rstrip("`")
    assert "true" in one_box.check("sh", "-c", f"{one_box.stage}/{command}").stdout


def test_quiet_setting_drops_that_line(one_box):
    assert one_box.on_terminal("true", QUIET=1) == []


def test_environment_gains_only_our_variables(box):
    def others(result):
        return [line for line in result.stdout.splitlines()
                if not line.startswith(("PMUSHIM_", "LD_PRELOAD="))]
    assert others(box.profile("env")) == others(box.run("env"))


WRONG = [("FREQ", "fast"), ("FREQ", "-5"), ("FREQ", "9" * 30), ("SOURCE", "magic"),
         ("CALL_GRAPH", "dwraf"), ("EVENTS", "cylces"), ("SAMPLE", "nothing-such"),
         ("MAX_SIZE", "big"), ("RUN", "../up"), ("CONFIG", "missing.ini")]


@pytest.mark.parametrize("key, value", WRONG)
def test_wrong_setting_is_named_and_the_host_runs(one_box, key, value):
    burn = one_box.program("burn")
    result = one_box.check("sh", "-c", f"{burn} 0.05; {burn} 0.05", preload=True, **{key: value})
    assert len(result.stdout.split()) == 2
    [line] = result.stderr.splitlines()
    assert f"PMUSHIM_{key}" in line or value in line
    assert line.removeprefix("pmushim: ") in one_box.text()
    assert os.listdir(one_box.dir) == ["pmushim.data"]


@pytest.mark.parametrize("command, key, value", [
    (command, *wrong) for command in ("stat", "record") for wrong in WRONG
    if (command, wrong[0]) != ("stat", "SAMPLE")])  # stat never samples
def test_wrong_setting_stops_the_tool_before_the_command(one_box, command, key, value):
    result = one_box.tool(command, "--", "touch", "started", **{key: value})
    assert result.status == 2
    assert f"PMUSHIM_{key}" in result.stderr or value in result.stderr
    assert not (one_box.dir / "started").exists()


def test_wrong_line_in_a_file_is_named(one_box):
    one_box.write("my.ini", "; a comment\n\nfreq = fast\n")
    [line] = one_box.check("true", preload=True, CONFIG="my.ini").stderr.splitlines()
    assert "my.ini:3" in line


def test_complaint_to_a_closed_pipe_does_not_kill_the_host(one_box):
    reader, writer = os.pipe()
    os.close(reader)
    result = one_box.profile("true", FREQ="fast", stderr=writer)
    os.close(writer)
    assert result.status == 0
