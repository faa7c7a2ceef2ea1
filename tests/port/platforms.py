"""The pairs of a shim and a C library that are tested, and the folders that hold them."""

import contextlib
import shutil
import subprocess

import pytest

from harness import BUILD, ROOT, public_folder

BUNDLE = BUILD / "dist/pmushim"
SYSROOT = BUILD / "dist/toolchain/sysroot"
OLDEST_GLIBC = "2.17"

# For each platform: the C library of its programs, and where those were built.
PLATFORMS = {
    "bundle-old-glibc": ("glibc", BUILD / "dist/build"),
    "bundle-this-glibc": (None, BUILD),
    "bundle-musl": ("musl", BUILD / "musl"),
    "native-musl": ("musl", BUILD / "musl"),
}

LACKING = {(libc, name): why for libc, name, why in (
    line.split(maxsplit=2) for line in (ROOT / "tests/port/lacking.txt").read_text().splitlines()
    if not line.startswith("#"))}


def case(platform, *values):
    """Parameters for a test, marked for `make test-musl` if they belong there."""
    return pytest.param(platform, *values, marks=[pytest.mark.musl] * ("musl" in platform))


def skip_if_lacking(platform, name):
    if why := LACKING.get((PLATFORMS[platform][0], name)):
        pytest.skip(why)


def patchelf(*arguments):
    subprocess.run(["patchelf", *arguments], check=True)


def move_to_old_glibc(stage, programs):
    libraries = shutil.copytree(SYSROOT / "lib64", stage / "glibc", symlinks=True)
    # pthread_exit loads it, and this machine's needs a newer glibc.
    shutil.copy(BUILD / "dist/toolchain/lib/libgcc_s.so.1", libraries)
    patchelf("--set-interpreter", libraries / "ld-linux-x86-64.so.2", *programs)
    patchelf("--force-rpath", "--set-rpath", libraries, *programs)


def use_native_shim(stage, build):
    shutil.copytree(build / "pmushim-lib", stage / "pmushim-lib", dirs_exist_ok=True)
    shim = shutil.copy(build / "libpmushim.so", stage)
    # Hosts start this machine's shell, which inherits the preload. musl answers to both names.
    patchelf("--replace-needed", "libc.so", "libc.so.6", shim)


@contextlib.contextmanager
def staged(platform):
    """Like harness.staged: a copy of the bundle, with the platform's programs in it."""
    libc, build = PLATFORMS[platform]
    with public_folder() as stage:
        shutil.copytree(BUNDLE, stage, dirs_exist_ok=True)
        programs = [shutil.copy(path, stage) for kind in ("hosts", "programs")
                    for path in build.glob(f"tests/{kind}/*") if path.is_file()]
        if libc == "glibc":
            move_to_old_glibc(stage, programs)
        if platform == "native-musl":
            use_native_shim(stage, build)
        subprocess.run(["chmod", "-R", "a+rX", stage], check=True)
        yield stage
