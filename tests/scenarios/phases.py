"""Drives tests/programs/phases.c, which burns CPU time in a named function when it is told to."""

import contextlib
import subprocess

import harness


@contextlib.contextmanager
def running(box, **settings):
    """Yields a function that has the program burn, and returns the microseconds that took."""
    with box.start(box.program("phases"), preload=True, stdin=subprocess.PIPE, **settings) as host:
        def burn(function, seconds):
            print(function, seconds, file=host.stdin, flush=True)
            return float(host.stdout.readline())

        burn.host = host
        burn("third", 0)
        yield burn
        host.communicate(timeout=harness.TIMEOUT)
