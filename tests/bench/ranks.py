"""Times the reports of a job of many ranks. docs/performance.md has the figures.

Usage: ranks.py BUILD [RANKS]

Eight ranks really run sqlite3, on a smaller mk/demo.sql. The others are copies of their profiles
under other rank numbers.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ALONE, BUILD, ROOT, TOOL, time_and_peak

RANKS = int(sys.argv[2]) if len(sys.argv) > 2 else 4096
REAL = 8
MARKED = 99999  # as wide as any rank that replaces it
VIEWS = ["", "--sort rank,sym --limit 50", "--rank 7", "--format json", "--format folded",
         "--format csv --threads", "--format pprof", "--format html"]


def make_run(folder):
    script = (ROOT / "mk/demo.sql").read_text().replace("1000000", "300000")
    variables = dict(LD_PRELOAD=BUILD / "libpmushim.so", PMUSHIM_OUTPUT=folder, SLURM_JOB_ID="1",
                     SLURM_STEP_ID="0", SLURM_PROCID=str(MARKED), SLURM_STEP_NUM_TASKS=str(RANKS))
    for _ in range(REAL):
        subprocess.run(["sqlite3", ":memory:"], input=script, text=True, check=True,
                       env=os.environ | variables, capture_output=True)
    paths = list(folder.glob("*/*.pmu"))
    profiles = [path.read_bytes() for path in paths]
    for path in paths:
        path.unlink()
    for rank in range(RANKS):
        copy = profiles[rank % REAL].replace(b"rank\0%d\0" % MARKED, b"rank\0%05d\0" % rank)
        paths[0].with_name(f"rank{rank}-copy.pmu").write_bytes(copy)
    return sum(map(len, profiles)) * RANKS / REAL


with tempfile.TemporaryDirectory() as name:
    print(f"{RANKS:,} ranks, {make_run(Path(name)) / 1e6:,.0f} MB of profiles; the best of three")
    for view in VIEWS:
        words = [TOOL, "report", name, "-o", f"{name}/out", *view.split()]
        seconds, peak = min(time_and_peak(ALONE, *words) for _ in range(3))
        print(f"  {'report ' + view:36}{seconds:6.2f} s, {peak / 1e6:5.0f} MB")
