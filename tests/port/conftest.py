import contextlib
import functools

import pytest

pytest.register_assert_rewrite("harness", "truth", "test_regions", "test_true_numbers")

import harness  # noqa: E402
import platforms  # noqa: E402


def pytest_configure(config):
    config.addinivalue_line("markers", "musl: run by `make test-musl`, not `make test-dist`")


@pytest.fixture(scope="session")
def stage_of():
    with contextlib.ExitStack() as stages:
        yield functools.cache(lambda platform: stages.enter_context(platforms.staged(platform)))


@pytest.fixture
def box_on(stage_of):
    """Makes the test's Box on a platform and in a mode, or skips the test."""
    with harness.public_folder() as folder:
        def make(platform, mode):
            if reason := harness.why_not(mode):
                pytest.skip(reason)
            return harness.Box(mode, stage_of(platform), folder)
        yield make
