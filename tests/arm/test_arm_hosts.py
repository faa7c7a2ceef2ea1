"""The hosts of tests/hosts/ on aarch64, and on a kernel whose SIGTRAP the shim may not use."""

import zlib

import pytest
from guest import FREE_CYCLE_COUNTER, LARGE, NEW, OLD, on

import hosts

# Together these take as long to emulate as all the others, so they run only once on each kernel.
SLOW = {"fork_big", "fork_from_thread", "fork_worker", "limit_file_size", "memlock_threads",
        "sig_breakpoint", "sig_queue", "sig_raise_loop", "stack_overflow"}
UNPRIVILEGED = [(OLD, "user"), (OLD, "debian"), (NEW, "user"), (NEW, "denied")]
QUICK = [name for name in hosts.SOURCES if name not in SLOW]
INTERRUPTIBLE = [name for name in QUICK
                 if name.startswith(("eintr", "whole_reads", "sig_", "blocked_signals"))]


def run(check, box, name, **settings):
    try:
        check(box, name, **settings)
    except hosts.Skipped as reason:
        pytest.skip(str(reason))


@pytest.mark.parametrize("name", hosts.SOURCES)
@on(OLD, NEW)
def test_host(box, name):
    run(hosts.check_profiled, box, name)


@pytest.mark.parametrize("name", QUICK)
@on(LARGE)
def test_host_with_large_pages_and_signed_returns(box, name):
    run(hosts.check_profiled, box, name)


@pytest.mark.parametrize("name, machine, mode", [
    (name, *UNPRIVILEGED[zlib.crc32(name.encode()) % len(UNPRIVILEGED)]) for name in QUICK
], ids=str)
def test_host_unprivileged(box, name):
    """Each host takes one of the ways, which differ in nothing that is particular to Arm."""
    run(hosts.check_profiled, box, name)


@pytest.mark.parametrize("name", INTERRUPTIBLE)
@on(OLD, NEW)
def test_host_at_10_khz(box, name):
    run(hosts.check_profiled, box, name, FREQ=10000)


@pytest.mark.parametrize("name", INTERRUPTIBLE)
@on(NEW)
def test_host_sampled_on_cycles(box, name):
    """Not on the old kernel, where an overflow that skids into a system call can interrupt it."""
    run(hosts.check_behaviour, box, name, preload=True, SAMPLE="cycles", **FREE_CYCLE_COUNTER)
    assert box.report().weight("burn_cpu") > 0
