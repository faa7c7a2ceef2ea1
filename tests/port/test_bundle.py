"""The bundle needs only libc, and profiles a program in a root that has nothing else."""

import fcntl
import os
import platform
import pty
import re
import shutil
import subprocess
import termios

import pytest
from pytest import approx

import harness
from harness import BUILD, NOBODY
from platforms import BUNDLE, OLDEST_GLIBC, SYSROOT
from truth import rooted_share

SHIM = "/pmushim/libpmushim.so"
TOOL = "/pmushim/pmushim"

# As an engine does it: a read-only image, with /proc, /dev, the bundle and a volume for /tmp.
ENTER = """set -e; root=$1 bundle=$2 volume=$3; shift 3
mount --bind -o ro "$root" "$root"
mount --bind -o ro "$bundle" "$root/pmushim"
mount --bind "$volume" "$root/tmp"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
exec "$@"
"""


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def elf_files():
    return [path for path in BUNDLE.rglob("*")
            if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]


def version(text):
    return [int(number) for number in text.split(".")]


def test_nothing_asks_for_a_newer_glibc():
    asked = {(path.name, found) for path in elf_files() for found in
             re.findall(r"Name: GLIBC_(\S+)", output("readelf", "--version-info", path))}
    assert {"libpmushim.so", "pmushim", "libdw.so.1"} <= {name for name, _ in asked}
    assert [item for item in asked if version(item[1]) > version(OLDEST_GLIBC)] == []
    assert f"glibc {OLDEST_GLIBC} " in (BUNDLE / "README.md").read_text()


def test_every_library_is_glibcs_or_is_carried_with_its_licence():
    for path in elf_files():
        assert output("patchelf", "--print-rpath", path).strip() in (
            "", "$ORIGIN", "$ORIGIN/pmushim-lib")
        for name in output("patchelf", "--print-needed", path).split():
            assert (SYSROOT / "lib64" / name).exists() or (BUNDLE / "pmushim-lib" / name).exists()
    licences = " ".join(path.parent.name for path in BUNDLE.glob("licenses/*/*"))
    packages = dict(dw="elfutils", elf="elfutils", bz2="bzip2", z="zlib", tinfo="ncurses",
                    tinfow="ncurses", ncursesw="ncurses")
    for path in BUNDLE.glob("pmushim-lib/*.so*"):
        name = re.search(r"lib([a-z0-9]+)", path.name)[1]
        assert packages.get(name, name) in licences, path


class Container:
    """Runs commands in an image as nobody, with perf denied and a read-only working folder."""

    def __init__(self, box, image):
        self.box, self.image = box, image
        self.bundle = shutil.copytree(BUNDLE, box.dir / "bundle")
        self.volume = box.tmp
        self.profiles = self.volume / f"pmushim-{NOBODY}"
        self.inside = f"/tmp/{self.profiles.name}"

    def run(self, *command, options={}, **variables):
        return self.box.check(
            self.box.program("deny_perf"), "errno", "unshare", "--mount", "--pid", "--fork",
            "sh", "-c", ENTER, "sh", self.image, self.bundle, self.volume,
            "env", "-i", "PATH=/usr/bin:/bin",
            "unshare", "--root", self.image, "--wd", "/srv", "--setuid", NOBODY, "--setgid", NOBODY,
            "/srv/env", *(f"{key}={value}" for key, value in variables.items()), *command,
            **options)

    def assert_burned(self, *arguments):
        """Reports from outside, where the program's path means nothing."""
        report = self.box.report(self.profiles, *arguments)
        assert [process["source"] for process in report.processes] == ["timer"]
        assert report.weight("main", "burn_cpu") == approx(0.3e6, rel=0.15)
        return report


def furnish(image, programs):
    for name in "pmushim", "tmp", "proc", "dev", "srv":
        (image / name).mkdir(exist_ok=True, parents=True)
    shutil.copy(programs / "tests/programs/burn", image / "srv/app")
    shutil.copy(harness.need("busybox"), image / "srv/env")  # static, so it runs in any image
    output("chmod", "-R", "a+rX", image / "srv")


@pytest.fixture
def root_box(box_on):
    box = box_on("bundle-this-glibc", "root")
    if box.run("unshare", "--mount", "--pid", "--fork", "--mount-proc", "true").status:
        pytest.skip("no mount namespaces here")
    return box


@pytest.fixture(scope="session")
def debian_root():
    """A minimal Debian, from the mirror that this machine uses. It is kept for the next run."""
    if not harness.IS_ROOT:
        pytest.skip("debootstrap needs root")
    root = BUILD / "dist/debian"
    with open(BUILD / "dist/debian.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "srv/app").exists():
            suite = platform.freedesktop_os_release()["VERSION_CODENAME"]
            sources = output("apt-get", "indextargets", "--no-release-info", "--format",
                             "$(RELEASE) $(COMPONENT) $(REPO_URI)")
            mirror = re.search(rf"^{suite} main (\S+)", sources, re.M)[1]
            shutil.rmtree(root, ignore_errors=True)
            output("unshare", "--mount", harness.need("debootstrap"), "--variant=minbase",
                   suite, root, mirror)
            furnish(root, BUILD)
    return root


@pytest.fixture
def debian(root_box, debian_root):
    return Container(root_box, debian_root)


def test_record_in_a_minimal_debian_has_names_outside(debian):
    assert not list(debian.image.glob("usr/lib/*/lib[ud][nw][w.]*")), "no libunwind or libdw"
    debian.run(TOOL, "record", "-o", debian.inside, "--", "/srv/app", 0.3)
    assert rooted_share(debian.assert_burned()) > 0.99


def test_preload_in_a_minimal_debian_has_names_outside(debian):
    assert debian.run("/srv/app", 0.3, LD_PRELOAD=SHIM).stderr == ""
    assert rooted_share(debian.assert_burned("--symfs", debian.image)) > 0.99
    debian.run(TOOL, "pack", debian.inside, "-o", "/tmp/pack")
    debian.profiles = debian.volume / "pack"
    debian.assert_burned()


def test_debians_own_program(debian):
    script = "my %h; $h{$_ % 1000} .= $_ for 1..3e6; print scalar keys %h"
    result = debian.run(TOOL, "record", "-o", debian.inside, "--", "perl", "-e", script)
    assert result.stdout == "1000"
    report = debian.box.report(debian.profiles)
    assert report.weight("main", "perl_run") > 0.8 * report.sampled_us
    assert rooted_share(report) > 0.99


def test_libraries_that_are_loaded_on_demand_are_carried(debian):
    event = "skl::INST_RETIRED:ANY_P"
    debian.run("/srv/app", 0.3, LD_PRELOAD=SHIM, PMUSHIM_EVENTS=event, LIBPFM_FORCE_PMU="skl")
    assert event in debian.assert_burned("--symfs", debian.image).threads[0]["counters"]
    assert '"config": 192' in debian.run(TOOL, "list", "--encode", event,
                                         LIBPFM_FORCE_PMU="skl").stdout
    assert "imul" in debian.run(TOOL, "annotate", "-i", debian.inside,
                                "burn_cpu").stdout


def test_without_libunwind_stacks_follow_frame_pointers_and_the_report_says_so(debian):
    shutil.rmtree(debian.bundle / "pmushim-lib")
    output("cc", "-D_GNU_SOURCE", f"-I{harness.ROOT}", "-O1", "-fno-omit-frame-pointer",
           harness.ROOT / "tests/programs/burn.c", "-o", debian.volume / "app")
    (debian.volume / "app").chmod(0o755)
    debian.run("/tmp/app", 0.3, LD_PRELOAD=SHIM)
    symfs = debian.volume.parent  # whose tmp is the volume
    debian.assert_burned("--symfs", symfs)
    assert "libunwind could not be loaded" in debian.box.text(debian.profiles, "--symfs", symfs)


@pytest.fixture
def old_glibc(root_box):
    """An image that has only the oldest glibc."""
    image = root_box.dir / "image"
    furnish(image, BUILD / "dist/build")
    shutil.copytree(SYSROOT / "lib64", image / "lib64", symlinks=True)
    container = Container(root_box, image)
    container.run(TOOL, "record", "-o", container.inside, "--", "/srv/app", 0.3)
    return container


def test_tool_runs_on_the_oldest_glibc(old_glibc):
    assert old_glibc.assert_burned().weight("__libc_start_main") > 0, "named without that libc"
    assert "burn_cpu" in old_glibc.run(TOOL, "report", old_glibc.inside).stdout
    assert "imul" in old_glibc.run(TOOL, "annotate", "-i", old_glibc.inside, "burn_cpu").stdout
    for form in "html", "pprof", "perfetto":
        old_glibc.run(TOOL, "report", old_glibc.inside, "--format", form, "-o", f"/tmp/{form}")
        assert (old_glibc.volume / form).stat().st_size > 100


def test_full_screen_in_an_image_that_has_no_terminal_descriptions(old_glibc):
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    os.write(screen, b"q\n")
    old_glibc.run(TOOL, "report", "--tui", old_glibc.inside, TERM="xterm",
                  options=dict(stdin=terminal, stdout=terminal))
    os.close(terminal)
    with open(screen, "rb", buffering=0) as reader:
        assert b"burn_cpu" in reader.read(1 << 16)


@pytest.mark.musl
def test_image_that_has_only_musl(root_box):
    image = root_box.dir / "image"
    furnish(image, BUILD / "musl")
    (image / "lib").mkdir()
    shutil.copy("/lib/ld-musl-x86_64.so.1", image / "lib")
    container = Container(root_box, image)
    assert container.run("/srv/app", 0.3, LD_PRELOAD=SHIM).stderr == ""
    container.assert_burned("--symfs", image)
    assert "libunwind" not in root_box.text(container.profiles, "--symfs", image)
