"""What the tests of the exports, diff, annotate and the HTML report share."""

import json
import subprocess

import pytest

from harness import ROOT, TIMEOUT, need

AWKWARD_FUNCTION = "</script><img src=x onerror=alert(1)><!--"
AWKWARD_THREAD = r'=</script>\x1b[J\x0a"'  # as it is shown
MODULES = ROOT / "node_modules"


def record(box, first=0.2, second=0.4, **settings):
    """Profiles tests/programs/two_halves.c."""
    box.check(box.program("two_halves"), first, second, preload=True, **settings)


def export(box, form, *arguments):
    path = box.dir / f"profile.{form}"
    box.check(box.pmushim, "report", "--format", form, "-o", path, *arguments)
    return path


def functions(report):
    return {row["name"]: row for row in report.json["functions"]}


def browse(page, *steps):
    """Returns what tests/scenarios/browser.js saw."""
    if not (MODULES / "playwright-core").exists():
        pytest.skip("no playwright-core; run `npm ci`")
    words = [need("node"), ROOT / "tests/scenarios/browser.js", need("chromium"), page.as_uri(),
             json.dumps(steps)]
    done = subprocess.run(words, stdout=subprocess.PIPE, check=True, timeout=TIMEOUT)
    return json.loads(done.stdout)
