"""Functions, lines and inlined frames are found wherever a build keeps them, and never guessed."""

import os
import re
import shutil
import struct
import time

import pytest

import harness
import phases

SOURCES = harness.ROOT / "tests/scenarios/sources"
HOT_LINE = next(number for number, line in enumerate(open(SOURCES / "halves.c"), 1)
                if "hot line" in line)


def record(box, *flags, compiler="gcc", source="halves.c", then=""):
    """Builds ./app, runs the shell commands in `then` on it, and profiles it."""
    box.copy(SOURCES / source)
    box.check(harness.need(compiler), "-O2", *flags, source, "-o", "app")
    box.check("sh", "-ec", then)
    box.check("./app", preload=True)


def build_id(box):
    return re.search(r"Build ID: (\w+)", box.check("readelf", "-n", "app").stdout)[1]


def assert_described(box, *arguments, **options):
    def report(*more):
        return box.check(box.pmushim, "report", *arguments, *more, **options).stdout
    assert re.search(r"main;do_foo[.\w]*;do_work[.\w]*;inner \d", report("--format", "folded"))
    assert f"halves.c:{HOT_LINE}\n" in report("--sort", "srcline")


def own_functions(box, *arguments):
    return [row["name"] for row in box.report(*arguments).json["functions"]
            if row["module"] == "app"]


SPLIT = "objcopy --only-keep-debug app app.debug; strip app"
WITH_ID, NO_ID = "-Wl,--build-id", "-Wl,--build-id=none"


@pytest.mark.parametrize("compiler, flags, then", [
    ("gcc", "-g", ""),
    ("gcc", "-gdwarf-4 -gz -no-pie", ""),
    ("gcc", "-g -gsplit-dwarf", ""),
    ("gcc", "-g -flto", ""),
    ("clang-22", "-g", ""),
    ("gcc", f"-g {WITH_ID}", f"{SPLIT}; objcopy --add-gnu-debuglink=app.debug app"),
    ("gcc", f"-g {NO_ID}",
     f"{SPLIT}; objcopy --add-gnu-debuglink=app.debug app; mkdir .debug; mv app.debug .debug"),
])
def test_lines_and_inlines(one_box, compiler, flags, then):
    record(one_box, *flags.split(), compiler=compiler, then=then)
    assert_described(one_box)


def test_a_debug_section_that_claims_too_much_memory_is_passed_over(one_box):
    header = struct.pack("<IIQQ", 1, 0, 8 << 30, 1)
    one_box.write("section", header + bytes(9 << 20))
    record(one_box, "-g", WITH_ID, then="objcopy --add-section .debug_types=section app")
    image = bytearray((one_box.dir / "app").read_bytes())
    place = image.rindex(struct.pack("<QQ", image.index(header), len(header) + (9 << 20)))
    struct.pack_into("<Q", image, place - 16, 0x800)  # its flags: SHF_COMPRESSED
    one_box.write("app", bytes(image))
    shown = one_box.check("sh", "-c", 'ulimit -v 4000000; exec "$0" report --inline',
                          one_box.pmushim).stdout
    assert "inner (inlined)" in shown


def test_inlined_frames_can_be_shown_or_hidden(one_box):
    record(one_box, "-g")
    assert "inner" not in one_box.text("--format", "folded", "--no-inline")
    assert "inner (inlined)" in one_box.text("--inline")


def test_symfs_has_the_binary_and_its_debug_file(one_box):
    record(one_box, "-g", WITH_ID, then=SPLIT)
    name = build_id(one_box)
    root = one_box.dir / "root"
    os.renames(one_box.dir / "app.debug",
               root / f"usr/lib/debug/.build-id/{name[:2]}/{name[2:]}.debug")
    os.renames(one_box.dir / "app", root / one_box.dir.relative_to("/") / "app")
    assert "--symfs" in one_box.text()
    assert_described(one_box, "--symfs", root)


@pytest.mark.full
def test_debuginfod_is_asked_only_when_set(one_box):
    record(one_box, "-g", WITH_ID, then=SPLIT)
    os.renames(one_box.dir / "app.debug",
               one_box.dir / f"server/buildid/{build_id(one_box)}/debuginfo")
    assert_described(one_box, env={"DEBUGINFOD_URLS": (one_box.dir / "server").as_uri()})
    assert "do_work" not in one_box.text()


def test_mini_debug_info(one_box):
    record(one_box, then=f"{SPLIT}; xz app.debug; "
                         "objcopy --add-section .gnu_debugdata=app.debug.xz app; rm app.debug.xz")
    assert own_functions(one_box)[0].startswith("do_work")


def test_stripped_function_is_one_row_and_takes_no_neighbours_name(one_box):
    record(one_box, then="nm app >symbols; strip --wildcard -N 'do_work*' app")
    start = re.search(r"0*(\w+) t do_work", (one_box.dir / "symbols").read_text())[1]
    names = own_functions(one_box)
    assert names[0] == f"app+0x{start}"
    assert [name for name in names if "+0x" in name] == names[:1]


@pytest.mark.parametrize("flag", [WITH_ID, NO_ID])
def test_changed_binary_gives_no_names(one_box, flag):
    record(one_box, flag)
    assert own_functions(one_box)[0].startswith("do_work")
    one_box.check("gcc", "-O1", flag, "halves.c", "-o", "app")
    assert all(name.startswith("app+0x") for name in own_functions(one_box))
    assert "has changed since the run" in one_box.text()


def build_without_id(box, source, *flags):
    box.check("gcc", "-O2", "-D_GNU_SOURCE", f"-I{harness.ROOT}", NO_ID, harness.ROOT / source,
              *flags)


@pytest.mark.parametrize("host", ["seccomp_allow", "chroot_setuid"])
def test_a_confined_program_needs_no_build_id(one_box, host):
    build_without_id(one_box, f"tests/hosts/{host}.c", "-o", "app")
    one_box.check("./app", preload=True)
    assert own_functions(one_box)[0] == "burn_cpu"


@pytest.mark.parametrize("is_seen_first", [False, True])
def test_a_build_that_replaces_the_running_one_lends_it_no_names(one_box, is_seen_first):
    box = one_box
    build_without_id(box, "tests/programs/phases.c", "-o", "app")
    build_without_id(box, "tests/programs/phases.c", "-O0", "-o", "new")
    shutil.copy2(box.dir / "app", box.dir / "old")
    with phases.running(box, "./app", ROTATE="1s", PAUSED=int(not is_seen_first)) as burn:
        burn("first", 0.05 * is_seen_first)
        os.rename(box.dir / "new", box.dir / "app")
        box.check(box.pmushim, "ctl", "resume")
        time.sleep(1)
        burn("second", 0.1)
    last_window = max(path.name for path in box.output.glob("*/*-*/")).partition("-")[0]
    for part in [], ["--window", last_window]:
        assert all(name.startswith("app+0x") for name in own_functions(box, *part))
    assert "has changed since the run" in box.text()
    os.rename(box.dir / "old", box.dir / "app")
    assert box.report().weight("second") > 70e3


def test_debug_file_of_another_build_is_not_used(one_box):
    record(one_box, "-g", then=f"{SPLIT}; objcopy --add-gnu-debuglink=app.debug app; "
                               "gcc -O1 -g halves.c -o app.debug")
    assert "do_work" not in one_box.text()


@pytest.mark.parametrize("flags", ["", "-Wl,-z,now", "-fcf-protection -Wl,-z,ibtplt"])
def test_cxx_plt_and_vdso(one_box, flags):
    if flags.endswith("ibtplt") and os.uname().machine != "x86_64":
        pytest.skip("only x86-64 has this kind of PLT")
    record(one_box, "-fno-builtin", *flags.split(), compiler="g++", source="calls_out.cc")
    functions = one_box.report().json["functions"]
    assert {"shop::Cart<long>::weigh", "abs@plt"} <= {row["name"] for row in functions}
    assert any("clock_gettime" in row["name"] for row in functions if row["module"] == "[vdso]")


@pytest.mark.full
def test_rust_v0_and_legacy_names(one_box):
    for flags in ([], ["-Csymbol-mangling-version=v0"]):
        one_box.check(harness.need("rustc"), "-O", *flags, one_box.copy(SOURCES / "busy.rs"),
                      "-o", "app")
        one_box.check("./app", preload=True)
        assert own_functions(one_box)[0] == "busy::hot"


def test_kernel_names_and_hiding_them(root_box):
    root_box.check("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=100", preload=True)
    report = root_box.report()
    if report.processes[0]["source"] != "perf":
        pytest.skip("perf events are not available")
    assert report.weight("vfs_read") > 0.8 * report.weight()
    hidden = root_box.report("-K")
    assert hidden.weight() == report.weight()
    assert "read" in hidden.json["functions"][0]["name"]
    assert "[kernel]" not in {row["module"] for row in hidden.json["functions"]}


def test_pack_needs_neither_binaries_nor_folder(one_box):
    record(one_box, "-g")
    views = [["--format", "folded"], ["--sort", "dso,sym,srcline"], ["-g", "callee"],
             ["--format", "json", "--inline"]]
    before = [one_box.text(*view) for view in views]
    one_box.check(one_box.pmushim, "pack", "pmushim.data", "-o", "run.pack")
    shutil.rmtree(one_box.output)
    os.remove(one_box.dir / "app")
    assert [one_box.text("run.pack", *view) for view in views] == before
    assert_described(one_box, "-i", "run.pack")

    packed = (one_box.dir / "run.pack").read_bytes()
    one_box.write("cut.pack", packed[:-6])
    assert "truncated" in one_box.text("cut.pack")


def test_top_names_more_modules_than_it_has_descriptors(one_box):
    one_box.copy(SOURCES / "halves.c")
    one_box.check("gcc", "-O2", "-g", "halves.c", "-o", "app")
    one_box.check("sh", "-ec", "for i in $(seq 24); do cp app a$i; timeout 0.1 ./a$i || :; done",
                  preload=True)
    shown = one_box.check("sh", "-c", 'ulimit -n 20; exec "$0" top --stdio --whole --inline',
                          one_box.pmushim).stdout
    assert "inner (inlined)" in shown
    assert "no names" not in shown and not re.search(r" a\d+\+0x", shown)
