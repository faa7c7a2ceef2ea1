"""Drives tests/programs/phases.c, which burns CPU time in a named function when it is told to."""

import contextlib
import subprocess

import harness


@contextlib.contextmanager
def running(box, program=None, **settings):
    """Yields a function that has the program burn, and returns the microseconds that took."""
    program = program or box.program("phases")
    with box.start(program, preload=True, stdin=subprocess.PIPE, **settings) as host:
        def burn(function, seconds):
            print(function, seconds, file=host.stdin, flush=True)
            return float(host.stdout.readline())

        burn.host = host
        burn("third", 0)
        yield burn
        host.communicate(timeout=harness.TIMEOUT)
