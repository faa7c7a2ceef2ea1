"""Runs a full-screen command in tmux, presses keys, and reads the screen."""

import contextlib
import re
import shlex
import time

import pytest

import harness


class Terminal:
    def __init__(self, box):
        self.box = box

    def tmux(self, *words):
        return self.box.check("tmux", "-u", "-S", "tmux.socket", *words).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def resize(self, width, height):
        self.tmux("resize-window", "-x", width, "-y", height)

    def wait(self, *patterns, without=None):
        """Returns the screen once it matches every pattern, and not `without`."""
        deadline = time.monotonic() + harness.TIMEOUT
        while True:
            screen = self.tmux("capture-pane", "-p")
            if (all(re.search(pattern, screen, re.M) for pattern in patterns)
                    and not (without and re.search(without, screen, re.M))):
                return screen
            if time.monotonic() > deadline:
                pytest.fail(f"no {patterns} without {without!r} on this screen:\n{screen}")
            time.sleep(0.1)

    def quit(self):
        self.press("q")
        return self.wait("^status 0$")


@contextlib.contextmanager
def terminal(box, *arguments, env=()):
    """Yields a 100 by 30 Terminal that runs `pmushim ARGUMENTS`, and then says "status N"."""
    command = shlex.join(map(str, ["env", *env, box.pmushim, *arguments]))
    shown = Terminal(box)
    # The server stays in the foreground, so that it ends with the test.
    with box.start(harness.need("tmux"), "-u", "-f", "/dev/null", "-S", "tmux.socket", "-D",
                   env={"SHELL": "/bin/sh"}) as server:
        while box.run("tmux", "-N", "-S", "tmux.socket", "list-sessions").status != 0:
            assert server.poll() is None, server.communicate()
            time.sleep(0.05)
        shown.tmux("new-session", "-d", "-x", 100, "-y", 30, f"{command}; echo status $?; read x")
        yield shown
