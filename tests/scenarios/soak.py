"""Runs every host many times, at two rates and in each mode, and tallies the failures."""

import argparse
import collections
import concurrent.futures
import functools
import itertools
import subprocess
import sys

import harness
import hosts

RATES = (997, 10000)


def run_once(stage, burn, case):
    """Returns "passed", "skipped" or what went wrong."""
    name, mode, rate = case
    if harness.why_not(mode):
        return "skipped"
    with harness.public_folder() as folder:
        try:
            hosts.check_profiled(harness.Box(mode, stage, folder), name, burn, FREQ=rate)
        except hosts.Skipped:
            return "skipped"
        except (AssertionError, subprocess.TimeoutExpired) as error:
            return f"{name}, {mode} at {rate} Hz: {error}"
    return "passed"


def summary(tally):
    failed = tally.total() - tally["passed"] - tally["skipped"]
    return f"{tally['passed']} passed, {failed} failed, {tally['skipped']} skipped"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--burn", type=float, default=1)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("names", nargs="*", metavar="HOST")
    options = parser.parse_args()
    if unknown := set(options.names) - set(hosts.SOURCES):
        parser.error(f"not in tests/hosts: {', '.join(sorted(unknown))}")

    total = collections.Counter()
    with harness.staged() as stage, concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        cases = list(itertools.product(options.names or hosts.SOURCES, harness.MODES, RATES))
        for run in range(1, options.runs + 1):
            tally = collections.Counter(
                pool.map(functools.partial(run_once, stage, options.burn), cases))
            print(f"run {run} of {options.runs}: {summary(tally)}", flush=True)
            for outcome in tally.keys() - {"passed", "skipped"}:
                print(f"    {outcome}", flush=True)
            total += tally
    print(summary(total))
    return bool(total.keys() - {"passed", "skipped"})


if __name__ == "__main__":
    sys.exit(main())
