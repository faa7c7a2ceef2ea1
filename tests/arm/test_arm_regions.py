"""Regions on the emulated PMU, with its counters read by the kernel and from user space."""

import pytest
from guest import EXACT, on
from pytest import approx

CALLS = 100
# Instructions, and the share that our own may add. The outer region holds four whole calls of ours.
KNOWN = {"outer": (CALLS * 1.5e6, 0.015), "outer/million": (CALLS * 1e6, 0.003),
         "long": (100e6, 0.001)}
USER_ACCESS = "/proc/sys/kernel/perf_user_access"


def count(box, user_access, events, **settings):
    """Returns each region's counters."""
    assert box.guest.shell(f"echo {user_access} >{USER_ACCESS}").status == 0
    try:
        box.check(box.program("region_loops"), CALLS, preload=True, EVENTS=events, **settings)
    finally:
        box.guest.shell(f"echo 0 >{USER_ACCESS}")
    regions = box.report().json["regions"]
    assert {region["path"]: region["calls"] for region in regions} == \
        {"outer": CALLS, "outer/million": CALLS, "outer/empty": CALLS, "long": 1}
    return {region["path"]: region["counters"] for region in regions}


@on(*EXACT)
@pytest.mark.parametrize("mode, user_access", [("root", 0), ("user", 1)])
def test_instructions_of_each_region(box, user_access):
    counters = count(box, user_access, "{instructions,cycles}:u", SAMPLE="none")
    for path, (known, ours) in KNOWN.items():
        assert len(counters[path]) == 2
        for event, counted in counters[path].items():
            assert known <= counted["value"] <= known * (1 + ours), (path, event)


@on(EXACT[1])
def test_user_access_keeps_out_of_the_kernel(box):
    by_kernel, direct = (count(box, access, "instructions:k", SAMPLE="none")["outer/empty"]
                         ["instructions:k"]["value"] for access in (0, 1))
    assert direct < by_kernel / 2


@on(EXACT[1])
def test_multiplexed_and_sampled(box):
    events = ",".join(f"armv8_pmuv3/inst_retired,name=copy{i}/u" for i in range(9))
    counters = count(box, 1, events)["outer"]
    assert [c["value"] for c in counters.values()] == approx([KNOWN["outer"][0]] * 9, rel=0.15)
    assert all(0.3 < c["running_share"] < 0.95 for c in counters.values())
