import pytest

pytest.register_assert_rewrite("harness", "hosts", "truth", "guest")

from guest import Guest, GuestBox  # noqa: E402


def pytest_collection_modifyitems(items):
    """Each worker keeps one guest up, so the tests go machine by machine."""
    items.sort(key=lambda item: str(item.callspec.params["machine"]))


@pytest.fixture(scope="session")
def guests():
    running = []
    yield running
    for guest in running:
        guest.stop()


@pytest.fixture
def mode():
    return "root"


@pytest.fixture
def box(guests, machine, mode):
    if guests and not (guests[0].machine == machine and guests[0].is_up()):
        guests.pop().stop()
    if not guests:
        guests.append(Guest(machine))
    return GuestBox(guests[0], mode)
