import pytest

pytest.register_assert_rewrite("harness", "truth")

import harness  # noqa: E402


@pytest.fixture(scope="session")
def stage():
    with harness.staged() as folder:
        yield folder


@pytest.fixture
def make_box(stage):
    """Makes the test's Box in a given mode, or skips the test."""
    with harness.public_folder() as folder:
        def make(mode):
            if reason := harness.why_not(mode):
                pytest.skip(reason)
            return harness.Box(mode, stage, folder)
        yield make


@pytest.fixture(params=harness.MODES)
def box(request, make_box):
    """Runs the test in each mode: root, unprivileged, and with perf_event_open denied."""
    return make_box(request.param)


@pytest.fixture
def one_box(stage):
    """Runs the test once, as the user who runs the tests."""
    with harness.public_folder() as folder:
        yield harness.Box("root" if harness.IS_ROOT else "user", stage, folder)


@pytest.fixture
def root_box(make_box):
    return make_box("root")


@pytest.fixture
def user_box(make_box):
    return make_box("user")
