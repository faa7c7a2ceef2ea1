"""include/pmushim.h, in the ways that programs are built."""

import pytest

from harness import need

STRICT = ["-O2", "-Wall", "-Wextra", "-pedantic", "-Wconversion", "-Wshadow", "-Wundef",
          "-Wcast-qual", "-Werror"]
STRICT_CXX = ["-xc++", "-Weffc++", "-Wold-style-cast", "-Wzero-as-null-pointer-constant"]
EVERYTHING = ["-Weverything", "-Wno-unsafe-buffer-usage-in-libc-call"]  # that is of marks.c's puts
MARKED = {"scope": 1, "scope/pair": 1}


def build(box, compiler, *flags, source="marks.c", output="program"):
    box.copy("include/pmushim.h").rename(box.mkdir(box.dir / "include") / "pmushim.h")
    box.check(need(compiler), "-I.", *flags, box.copy(f"tests/scenarios/sources/{source}"),
              "-o", output)
    return box.dir / output


def calls(box):
    return {region["path"]: region["calls"] for region in box.report().json["regions"]}


@pytest.mark.parametrize("words", [
    ["gcc", "-std=c89", "-fno-pie", "-no-pie"],
    ["g++", "-std=c++23", *STRICT_CXX, "-fvisibility=hidden"],
    *(pytest.param(words, marks=pytest.mark.full) for words in [
        ["gcc", "-std=c23", "-D_GNU_SOURCE", "-D_FORTIFY_SOURCE=2", "-flto", "-fno-plt"],
        ["gcc", "-fsanitize=address,undefined"],
        ["g++", "-std=c++98", *STRICT_CXX, "-O0"],
        ["clang-22", "-std=c89", *EVERYTHING],
        ["clang++-22", "-std=c++23", "-xc++", *EVERYTHING]]),
], ids=lambda words: " ".join(words[:2]))
def test_with_and_without_the_shim(one_box, words):
    program = build(one_box, words[0], *STRICT, *words[1:])
    assert one_box.check(program).stdout == "absent\n"
    assert one_box.check(program, preload=True).stdout == "present\n"
    assert calls(one_box) == MARKED


@pytest.mark.parametrize("words", [
    ["gcc", "-static"], ["gcc", "-DPMUSHIM_DISABLE"],
    pytest.param(["musl-gcc", "-static"], marks=pytest.mark.full)], ids=" ".join)
def test_out_of_the_shims_reach(one_box, words):
    program = build(one_box, words[0], *STRICT, *words[1:])
    assert one_box.check(program, preload=True).stdout == "absent\n"


def test_a_library_that_starts_early_throws_and_is_unloaded(one_box):
    library = build(one_box, "g++", "-shared", "-fPIC", source="marks_plugin.cc", output="lib.so")
    load = ("import ctypes, _ctypes; _ctypes.dlclose(ctypes.CDLL('./lib.so')._handle);"
            "assert 'lib.so' not in open('/proc/self/maps').read()")
    expected = {"plugin": 1, "plugin/throws": 1, "plugin/throws/left open": 1, "plugin/caught": 1}
    one_box.check(need("python3"), "-c", load, preload=True)
    assert calls(one_box) == expected
    # Of two preloads, the later is started first.
    one_box.check("true", env={"LD_PRELOAD": f"{one_box.shim} {library}"})
    assert calls(one_box) == expected
