"""The host programs, and what it means for one to pass. docs/testing.md has the rules."""

import re

from harness import ROOT

SOURCES = {path.stem: path for path in sorted(ROOT.glob("tests/hosts/*.c*"))
           if not path.name.startswith(".")}
CANNOT_RUN_HERE = 77
TIMEOUT = 60

# A host burns 0.2 s or more. At the slowest source that is 50 samples, each of which can only be
# misplaced at the start or the end of a burn.
LEAST_SHARE = 0.7


class Skipped(Exception):
    pass


def declared(name, key, default):
    found = re.search(rf"\b{key}: ([\d.]+)", SOURCES[name].read_text())
    return float(found[1]) if found else default


def check_behaviour(box, name, **options):
    result = box.run(box.program(name), timeout=TIMEOUT, **options)
    if result.status == CANNOT_RUN_HERE:
        raise Skipped(result.stderr.strip())
    outcome = (result.status, result.stdout, result.stderr)
    assert outcome == (declared(name, "expect", 0), "ok\n", ""), f"harmed: {outcome}"


def check_profiled(box, name, **settings):
    check_behaviour(box, name, preload=True, **settings)
    report = box.report()
    seconds, burned = report.weight("burn_cpu") / 1e6, declared(name, "burns", 0.2)
    assert seconds >= LEAST_SHARE * burned, f"burn_cpu has {seconds:.3f} s of {burned} s"
