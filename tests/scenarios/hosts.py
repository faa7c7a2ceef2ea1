"""The host programs, and what it means for one to pass. docs/testing.md has the rules."""

import re

from harness import ROOT, parse_folded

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


def check_profiled(box, name, burn_scale=1, **settings):
    check_behaviour(box, name, preload=True, **settings)
    folded = box.check(box.pmushim, "report", "-K", "--no-inline", "--format", "folded")
    stacks = parse_folded(folded.stdout)
    seconds = sum(weight for frames, weight in stacks if "burn_cpu" in frames) / 1e6
    burned = declared(name, "burns", 0.2) * burn_scale
    # A shortened burn is a few ticks, so it shows only that sampling went on.
    least = LEAST_SHARE * burned if burn_scale >= 1 else 0
    assert seconds > least, f"burn_cpu has {seconds:.3f} s of {burned} s"
