"""`pmushim doctor` on this machine; tests/unit/checkup_test.c has the others."""

import pytest


def test_tells_the_modes_apart(box):
    text = box.check(box.pmushim, "doctor").stdout
    assert ("a seccomp filter denies" in text) == (box.mode == "denied")
    assert ("kernel.perf_event_paranoid=1" in text) == (box.mode == "user")
    assert "What works here" in text


@pytest.mark.parametrize("command, words", [
    ("doctor", "a seccomp filter kills"), ("list", "a seccomp filter denies")])
def test_survives_a_filter_that_kills(one_box, command, words):
    result = one_box.tool(command, under=[one_box.program("deny_perf"), "kill"])
    assert result.status == 0 and words in result.stdout


def test_names_low_limits(one_box):
    text = one_box.tool("doctor", under=["prlimit", "--nofile=64", "--memlock=65536"]).stdout
    assert "ulimit -n" in text and "ulimit -l" in text


def test_checks_the_settings(one_box):
    result = one_box.tool("doctor", FREQ="x")
    assert result.status == 1 and "PMUSHIM_FREQ" in result.stderr
