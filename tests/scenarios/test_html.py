"""The HTML report, driven in headless Chromium."""

import re

import pytest

from views import AWKWARD_FUNCTION, AWKWARD_THREAD, browse, export, functions, record

ROW = 18  # pixels


def visit(page, *steps):
    seen = browse(page, ["wait", "body[aria-busy=false]"], *steps, ["text", "images", "img"])
    assert seen["complaints"] == [] and seen["images"] == []
    assert [url for url in seen["requests"] if not url.startswith("data:")] == [page.as_uri()]
    return seen


def by_name(rows):
    return {row[-2]: row for row in rows}


def depth_of(report, name):
    return 1 + next(frames.index(name) for frames, _ in report.stacks if name in frames)


def test_names_cannot_end_their_element(one_box):
    record(one_box, 0, 0)
    page = export(one_box, "html").read_text()
    assert page.count("</script>") == page.count("<script") == 3
    assert "<img" not in page and "<!--" not in page and "\033" not in page
    assert "\\u003cimg src=x" in page


@pytest.mark.full
def test_zoom_search_and_tables(one_box):
    record(one_box)
    report = one_box.report("--inline")
    seen = visit(
        export(one_box, "html"),
        ["rows", "all", "#functions"], ["rows", "counters", "#counters"],
        ["point", "#flame", 0.1, (depth_of(report, "do_second") + 0.5) * ROW],
        ["text", "tip", "#tip div"], ["down"], ["up"], ["text", "zoom", "#zoom"],
        ["rows", "callers", "#callers"], ["rows", "callees", "#callees"],
        ["click", "#reset"], ["text", "unzoomed", "#zoom"],
        ["click", "#functions th >> text=Total"], ["rows", "by_total", "#functions"],
        ["click", "#search"], ["type", "</SCRIPT>"], ["text", "matched", "#matched"],
        ["rows", "found", "#functions"],
        ["click", "#reset"], ["click", "#search"], ["type", "/^do_(first|second)$/"],
        ["rows", "pattern", "#functions"])

    text = one_box.text("--inline", "--limit", "0")
    for name in ("multiply", "do_first", "do_second", AWKWARD_FUNCTION):
        own, total, time, samples, *_ = by_name(seen["all"])[name]
        assert int(samples) == functions(report)[name]["samples"]
        line = rf"^ *{own} +{total} +{time} .* {re.escape(name)}( \(inlined\))?$"
        assert re.search(line, text, re.M), "the page and the text report agree"
    assert seen["tip"][0] == "do_second"
    assert (seen["zoom"], seen["unzoomed"]) == (["zoomed to do_second"], [""])
    assert [(row[0], row[2]) for row in seen["callers"]] == [("100.00%", "main")]
    assert seen["callees"][0][2] == "spin"
    totals = [float(row[1].rstrip("%")) for row in seen["by_total"]]
    assert totals == sorted(totals, reverse=True) and seen["by_total"] != seen["all"]
    assert list(by_name(seen["found"])) == [AWKWARD_FUNCTION]
    assert seen["matched"][0].startswith(seen["found"][0][1] + " matched")
    assert set(by_name(seen["pattern"])) == {"do_first", "do_second"}
    assert AWKWARD_THREAD in [row[0] for row in seen["counters"]]


@pytest.mark.full
def test_a_range_or_a_thread_filters_the_rest(one_box):
    record(one_box)
    seen = visit(
        export(one_box, "html"),
        ["point", "#timeline", 0.1, 30], ["down"], ["point", "#timeline", 0.6, 30], ["up"],
        ["text", "selection", "#selection"], ["rows", "range", "#functions"],
        ["click", "#reset"], ["click", "#lanes button >> text=script"],
        ["rows", "thread", "#functions"])

    start, end, samples = re.fullmatch(r"(.*) to (.*): (.*) samples", *seen["selection"]).groups()
    window = one_box.report("--inline", "--time", f"{start},{end}")
    assert int(samples) == window.json["coverage"]["samples"] > 0
    assert int(by_name(seen["range"])["multiply"][3]) == functions(window)["multiply"]["samples"]
    assert AWKWARD_FUNCTION in by_name(seen["thread"]) and "main" not in by_name(seen["thread"])


@pytest.mark.full
def test_keyboard(one_box):
    record(one_box)
    down = ["ArrowDown"] * depth_of(one_box.report(), "do_second")
    seen = visit(
        export(one_box, "html"),
        ["keys", "f", *down, "ArrowRight", "Enter"], ["text", "zoom", "#zoom"],
        ["keys", "Escape"], ["text", "unzoomed", "#zoom"],
        ["keys", "i", "ArrowDown"], ["text", "inverted", "#pointed"],
        ["keys", "ArrowDown"], ["text", "caller", "#pointed"],
        ["pixel", "light", 0.5, 2], ["keys", "t"], ["pixel", "dark", 0.5, 2],
        ["keys", "Shift+Tab", "ArrowRight", "Shift+ArrowRight"], ["text", "range", "#selection"],
        ["keys", "r", "/"], ["type", "do_first"], ["rows", "found", "#functions"])
    assert (seen["zoom"], seen["unzoomed"]) == (["zoomed to do_first"], [""])
    assert seen["inverted"][0].startswith("multiply ") and seen["caller"][0].startswith("spin ")
    assert min(seen["light"][:3]) > 128 > max(seen["dark"][:3])
    assert seen["range"][0].startswith("0 s to ")
    assert list(by_name(seen["found"])) == ["do_first"]


@pytest.mark.full
def test_event_switch(root_box):
    record(root_box, SAMPLE="cpu,page-faults/period=1/")
    faults = root_box.report().json["events"][1]
    if not faults["weight"]:
        pytest.skip(f"page faults cannot be sampled: {faults.get('reason')}")
    seen = visit(export(root_box, "html"), ["keys", "e"], ["text", "root", "#pointed"])
    assert f"{faults['weight']:,} of {faults['name']}" in seen["root"][0]


@pytest.mark.full
def test_a_run_without_samples_still_has_its_counters(one_box):
    record(one_box, 0, 0, SAMPLE="none")
    seen = visit(export(one_box, "html"), ["keys", "e", "i", "r"], ["rows", "rows", "#counters"])
    assert "two_halves" in [row[0] for row in seen["rows"]]


@pytest.mark.full
@pytest.mark.parametrize("order, sign", [(("old", "new"), "+"), (("new", "old"), "−")])
def test_differential_flame_graph(one_box, order, sign):
    record(one_box, 0.3, 0.4, OUTPUT="old")
    record(one_box, 0.3, 1.0, OUTPUT="new")
    page = one_box.dir / "diff.html"
    one_box.check(one_box.pmushim, "diff", *order, "--format", "html", "-o", page)
    y = depth_of(one_box.report("new"), "do_second") * ROW + 2
    seen = visit(page, ["rows", "rows", "#functions"], ["pixel", "changed", 0.3, y],
                 ["pixel", "same", 0.85, y], ["rows", "counters", "#counters"],
                 ["click", "#by-before"], ["click", "#inverted"])
    assert seen["rows"][0][-2] == "do_second" and seen["rows"][0][0].startswith(sign)
    assert by_name(seen["rows"])["do_first"][0][0] in "~n"
    red, _, blue, _ = seen["changed"]
    assert (red - blue if sign == "+" else blue - red) > 50
    assert abs(seen["same"][0] - seen["same"][2]) < 10
    assert {row[0]: row[3][0] for row in seen["counters"]}["task-clock"] == sign
