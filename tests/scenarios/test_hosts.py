"""Each program in tests/hosts/ behaves as it does alone, and is still measured."""

import pytest

import hosts

# The shim holds descriptors only for events that the user names.
NAMED_EVENTS = "task-clock,page-faults,cpu-migrations,{cpu-clock,minor-faults}"
DESCRIPTOR_HOSTS = [name for name in hosts.SOURCES if name.startswith(("fd_", "daemon", "cancel"))]
OTHER_HOSTS = [name for name in hosts.SOURCES if name not in DESCRIPTOR_HOSTS]

each_host = pytest.mark.parametrize("name", hosts.SOURCES)


def run(check, box, name, **settings):
    try:
        check(box, name, **settings)
    except hosts.Skipped as reason:
        pytest.skip(str(reason))


@each_host
def test_host(box, name):
    run(hosts.check_profiled, box, name)


@pytest.mark.parametrize(
    "name", DESCRIPTOR_HOSTS + [pytest.param(name, marks=pytest.mark.full) for name in OTHER_HOSTS])
def test_host_with_named_events(box, name):
    run(hosts.check_profiled, box, name, EVENTS=NAMED_EVENTS)


@pytest.mark.full
@each_host
def test_host_at_10_khz(box, name):
    run(hosts.check_profiled, box, name, FREQ=10000)


@pytest.mark.full
@each_host
def test_host_with_wall_clock(box, name):
    """One mode also records switches, and one samples the CPU time beside it."""
    settings = {"root": dict(SAMPLE="cpu,wall"), "user": dict(SAMPLE="wall", SCHED="yes")}
    run(hosts.check_profiled, box, name, **settings.get(box.mode, dict(SAMPLE="wall")))


@pytest.mark.full
@each_host
def test_host_alone(box, name):
    """A host that fails here is itself wrong, or assumes too much of this system."""
    run(hosts.check_behaviour, box, name)
