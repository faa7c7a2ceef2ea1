"""Suites that were written for other purposes give the same results with the shim as without."""

from xml.etree import ElementTree

import pytest

import harness

pytestmark = pytest.mark.full

CPYTHON_SUITES = ["signal", "threading", "subprocess", "os", "select"]

STRESSORS = """
    clone daemon exec exit-group fork pthread session vfork wait zombie
    alarm itimer sigabrt sigchld sigfd sigfpe sigio signal signest sigpending sigpipe sigq sigrt
    sigsegv sigsuspend sigtrap timer context longjmp
""".split()


def cpython_outcomes(box, suite, **options):
    """Maps each test case to its failures, errors and skips."""
    results = box.dir / "results.xml"
    results.unlink(missing_ok=True)
    # The suites have timed tests; -w repeats those that failed.
    result = box.run("python3", "-m", "test", f"test_{suite}", "-w", "--junit-xml", results,
                     timeout=900, **options)
    assert results.exists(), result.stdout + result.stderr
    return {case.get("name"): {child.tag for child in case} & {"failure", "error", "skipped"}
            for case in ElementTree.parse(results).iter("testcase")}


@pytest.mark.parametrize("suite", CPYTHON_SUITES)
def test_cpython(box, suite):
    if box.run("python3", "-c", f"import test.test_{suite}").status != 0:
        pytest.skip("no libpython3.11-testsuite; see `make setup-full`")
    profiled = cpython_outcomes(box, suite, preload=True)
    assert profiled and box.report().weight("_PyEval_EvalFrameDefault") > 0
    alone = cpython_outcomes(box, suite)
    assert profiled.keys() == alone.keys()
    assert {name: outcome for name, outcome in profiled.items()
            if outcome and outcome != alone[name]} == {}


@pytest.mark.parametrize("stressor", STRESSORS)
def test_stress_ng(box, stressor):
    command = [harness.need("stress-ng"), f"--{stressor}", 1, "--timeout", 1, "--verify"]
    alone, profiled = box.run(*command), box.profile(*command)

    def verdict(result):
        lines = (result.stdout + result.stderr).splitlines()
        return result.status, any(" fail: " in line or " error: " in line for line in lines)

    # At its timeout, the pthread stressor leaves its last thread unjoined, with an argument on a
    # stack that it then unwinds. If that thread starts late it crashes, with the shim or without.
    if stressor == "pthread" and verdict(profiled) != verdict(alone):
        alone, profiled = box.run(*command), box.profile(*command)
    assert verdict(profiled) == verdict(alone), profiled.stdout + profiled.stderr
    assert box.report().total("cpu_ns") > 0
