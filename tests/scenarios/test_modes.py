"""The modes are what they claim to be; every other scenario relies on that."""

import harness


def test_mode_has_its_user_and_its_filter(box):
    status = dict(line.split(":\t") for line in
                  box.check("cat", "/proc/self/status").stdout.splitlines() if ":\t" in line)
    assert (status["Uid"].split()[0] == "0") == (box.mode == "root")
    assert int(status["CapEff"], 16) == 0 or box.mode == "root"
    assert status["Seccomp"] == "2" or box.mode != "denied"


def test_nothing_is_preloaded_unless_asked(box):
    assert "libpmushim" not in box.check("cat", "/proc/self/maps", FREQ=99).stdout


def test_folded_lines_may_hold_spaces():
    assert harness.parse_folded("main;f(int, char) 12\n") == [(["main", "f(int, char)"], 12)]
