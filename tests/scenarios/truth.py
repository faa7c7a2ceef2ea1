"""What a true profile looks like."""

from pytest import approx

# The slowest source ticks at 100 Hz, and a thread's last tick may go unsampled.
TICK_NS = 10e6


def rooted_share(report):
    """The share of the weight whose stack starts at a program's entry or in libc's clone."""
    def rooted(frames):
        return (any(frame.startswith("__libc_start_main") for frame in frames[1:2])
                or len(frames) > 2 and ("clone" in frames[0] or frames[0].startswith("libc.so.6+")))
    return sum(weight for frames, weight in report.sampled if rooted(frames)) / report.sampled_us


def weight_matching(report, text):
    """The microseconds in stacks that have a frame whose name contains the text."""
    return sum(weight for frames, weight in report.stacks if any(text in name for name in frames))


def assert_totals(report, result, within=0.03):
    """The run's CPU time is what wait4 gave, which also holds the launcher and the exit."""
    assert report.cpu_ns == approx(result.cpu_ns, rel=within, abs=3 * TICK_NS)


def assert_weights(report, result, within=0.03):
    assert_totals(report, result, within)
    assert report.sampled_us * 1e3 == approx(result.cpu_ns, rel=within, abs=4 * TICK_NS)
    assert report.sampled_us * 1e3 == approx(report.total("sampled_ns"), rel=0.01)
