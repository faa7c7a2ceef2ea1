"""pmushim annotate, with and without symbols, source and the binary."""

import os
import platform
import re
import shutil

import pytest

from harness import need
from views import AWKWARD_FUNCTION, functions, record

SOURCE = """\ufeffvolatile unsigned long sink;
__attribute__((noinline)) void work(void)
{
\tfor (long i = 0; i < 60000000; i++) sink += sink / 7 + 1; /* hot \033[2J */
}
int main(void) { work(); return 0; }
""".replace("\n", "\r\n")


def annotate(box, *arguments):
    return box.check(box.pmushim, "annotate", *arguments).stdout


def instructions(text):
    """Returns (self share, address, instruction) for each."""
    found = re.findall(r"^(.{8}).{8} +([0-9a-f]+)(?:[:>]  (.*))?$", text, re.M)
    return [(float(share.strip(" %") or 0), int(address, 16), rest)
            for share, address, rest in found]


def build_and_run(box, *flags):
    box.mkdir(box.dir / "src")
    box.write("src/app.c", SOURCE)
    box.check(need("gcc"), "-O1", *flags, "src/app.c", "-o", "app")
    box.check("./app", preload=True)


def test_shares_of_lines_and_instructions(box):
    build_and_run(box, "-g")
    text = annotate(box, "work")
    assert text == annotate(box), "the hottest function is the default"
    assert f"{functions(box.report())['work']['samples']:,} samples" in text
    line = re.search(r"([\d.]+)% +\S+%  app.c:4  for \(long i.* hot \\x1b\[2J \*/$", text, re.M)
    assert float(line[1]) > 95
    assert sum(share for share, _, _ in instructions(text)) == pytest.approx(100, abs=0.2)
    assert re.search(r"^ +100.00% +[0-9a-f]+:  (call|bl).* <work>$", annotate(box, "main"), re.M)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the styles are x86's")
def test_intel_syntax(one_box):
    build_and_run(one_box)
    assert "(%rip)" in annotate(one_box, "work")
    assert "qword ptr [rip" in annotate(one_box, "-M", "intel", "work")
    assert one_box.tool("annotate", "-M", "motorola", "work").status == 2


def test_a_function_without_a_symbol(one_box):
    build_and_run(one_box, "-s")
    name = one_box.report().json["functions"][0]["name"]
    start = int(re.fullmatch(r"app\+(0x[0-9a-f]+)", name)[1], 16)
    listed = instructions(annotate(one_box, name))
    assert listed[0][1] == start and listed[-1][2].startswith("ret")


def test_source_that_has_moved_or_changed(one_box):
    build_and_run(one_box, "-g")
    shutil.move(one_box.dir / "src", one_box.dir / "elsewhere")
    assert "app.c is not here" in annotate(one_box, "work")
    assert "hot" in annotate(one_box, "work", "--source-dir", "elsewhere")
    later = (one_box.dir / "app").stat().st_mtime + 60
    os.utime(one_box.dir / "elsewhere/app.c", (later, later))
    assert "newer than the binary" in annotate(one_box, "work", "--source-dir", "elsewhere")


def test_another_build_is_never_disassembled(one_box):
    build_and_run(one_box, "-g")
    one_box.check(one_box.pmushim, "pack", "-o", "run.pack")
    one_box.check(need("gcc"), "-O0", "src/app.c", "-o", "app")
    text = annotate(one_box, "-i", "run.pack", "work")
    assert "No disassembly: it has changed" in text and "app.c:4" in text
    assert {rest for _, _, rest in instructions(text)} == {""}


def test_choosing_functions(one_box):
    record(one_box, 0.1, 0.2)

    def titles(name):
        return re.findall(r"^(\S.*) in /\S+two_halves$", annotate(one_box, name), re.M)

    assert titles("do_*") == ["do_second", "do_first"]
    assert titles(AWKWARD_FUNCTION) == [AWKWARD_FUNCTION]
    assert titles("multiply") == ["do_second", "do_first", AWKWARD_FUNCTION], "it is inlined"
    missed = one_box.tool("annotate", "do_frist")
    assert missed.status == 1 and 'did you mean "do_first"' in missed.stderr
