"""The manual's examples run, its links lead somewhere, and it names only what exists."""

import re

import pytest

from harness import ROOT, need
from launchers import OPEN_MPI, loopback_only
from manual import FENCE, PAGES, examples, filled_in, set_scene, why_not

SHELL = [example for example in examples("sh", "") if example.commands()]
USE = re.compile(r"(?:^|[`/$] ?|-np \d+ )pmushim ([a-z]+)([^`#|&\n]*)", re.M)


def run_script(box, commands):
    """Returns the status, and all that was printed; a server left running holds no pipe."""
    start, variables = set_scene(box, commands)
    script = "\n".join(["exec >log 2>&1; set -exo pipefail", start, *commands])
    done = box.run("bash", "-c", script, env=variables | OPEN_MPI, under=loopback_only(box))
    return done.status, (box.dir / "log").read_text(errors="replace")


@pytest.mark.full
@pytest.mark.parametrize("example", SHELL, ids=str)
def test_shell_example(one_box, example):
    """Runs the lines that can run. If some cannot, the test then counts as skipped."""
    commands = example.commands()
    runnable = [filled_in(command) for command in commands if not why_not(command)]
    if runnable:
        status, log = run_script(one_box, runnable)
        assert status == 0 or (status == 1 and "--fail-above" in log.rsplit("\n+ ")[-1]), log
    if left := [command for command in commands if why_not(command)]:
        pytest.skip(f"ran {len(runnable)} of {len(commands)}; not `{left[0]}`: {why_not(left[0])}")


@pytest.mark.parametrize("example", examples("ini"), ids=str)
def test_ini_example(one_box, example):
    """A systemd unit's variables are checked as the keys of a file."""
    text = example.text
    if "[Service]" in text:
        text = "\n".join(re.findall(r"PMUSHIM_\S+", text))
    one_box.write("example.ini", text)
    one_box.check(one_box.pmushim, "list", "--config", "example.ini", "software")


@pytest.mark.full
@pytest.mark.parametrize("example", examples("c", "cpp"), ids=str)
def test_c_example_compiles(one_box, example):
    if "#include" not in example.text:
        pytest.skip("it is a fragment")
    one_box.check("cc", "-fsyntax-only", "-D_GNU_SOURCE", f"-I{ROOT}/include",
                  f"-I{ROOT}/tests/hosts", "-x", example.language.replace("pp", "++"), "-",
                  input=example.text)


def test_flags_and_variables_exist(one_box):
    """This also covers the examples that cannot run, and the code in the prose."""
    helps = {name: re.sub(r"--\[no-\](\w+)", r"--\1 --no-\1", one_box.tool("help", name).stdout)
             for name in re.findall(r"^  ([a-z]+) ", one_box.tool("help").stdout, re.M)}
    sources = [ROOT / "config/table.c", ROOT / "report/cmd/output.c", *ROOT.glob("include/*.h"),
               ROOT / "tests/scenarios/harness.py"]
    variables = set(re.findall(r"PMUSHIM_\w+", " ".join(path.read_text() for path in sources)))
    for page in PAGES:
        text = page.read_text()
        assert set(re.findall(r"PMUSHIM_\w+", text)) <= variables, page
        for command, words in USE.findall(text):
            flags = set(re.findall(r" (--[a-z-]+)", words.split(" -- ")[0])) - {"--help"}
            assert flags <= set(re.findall(r"--[a-z-]+", helps.get(command, ""))), (page, words)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        prose = re.sub(r"`[^`\n]*`", "", FENCE.sub("", page.read_text()))
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            if not target.exists() or anchor and anchor not in anchors(target):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken
    listed = set(re.findall(r"\| \[.*\]\(docs/(.*)\)", PAGES[0].read_text()))
    assert listed == {page.name for page in PAGES[1:]}


def perf_rows():
    """Yields a command, perf's flags, and the cell that says what they are here."""
    for section in (ROOT / "docs/from-perf.md").read_text().split("\n## ")[1:]:
        command = section.split("\n")[0]
        if " " not in command:
            for theirs, ours in re.findall(r"^\| `(.*?)` \| (.*?) \|", section, re.M):
                yield command, theirs, ours


@pytest.mark.full
@pytest.mark.parametrize("command", sorted({row[0] for row in perf_rows()}))
def test_coming_from_perf(root_box, command):
    box, lines = root_box, []
    perf_help = box.run(need("perf"), command, "-h").stderr
    for _, theirs, ours in (row for row in perf_rows() if row[0] == command):
        for flag in re.findall(r"(?:^| )(-[a-zA-Z]|--[a-z-]+)", theirs):
            assert flag.replace("--no-", "--") in perf_help.replace("--no-", "--"), theirs
        words = ours.strip("`") if ours.startswith("`") else theirs
        line = f"pmushim {command} {words}" + (" -- ./app" if command in ("record", "stat") else "")
        if ours == "none":
            lines.append(f"test $({line} >&2; echo $?) = 2")
        elif not why_not(line):
            lines.append(line)
    status, log = run_script(box, lines)
    assert status == 0, log[-2000:]
