"""make install and the Debian package, each used with the checkout gone; man pages; completion."""

import os
import re
import shutil
import subprocess

import pytest

from harness import BUILD, NOBODY, ROOT, Report, need

MINUTES = 900
# Changes to the system's folders last only as long as this mount namespace.
OVERLAY = """
mount -t tmpfs tmpfs layers
for folder in usr etc var; do
    mkdir layers/$folder layers/$folder.work
    mount -t overlay overlay /$folder \
        -o lowerdir=/$folder,upperdir=$PWD/layers/$folder,workdir=$PWD/layers/$folder.work
done
"""
# The README's first job, by bare names, as a user with no rights.
MAIN_JOB = f"""
setpriv --reuid {NOBODY} --regid {NOBODY} --clear-groups sh -ec '
    cd $0
    LD_PRELOAD=libpmushim.so ../burn 0.2
    LD_PRELOAD=libpmushim.so cat /proc/self/maps >maps
    pmushim record -q ../burn 0.2
    for form in json folded html; do pmushim report --all --format $form -o $form; done
    pmushim annotate --all --no-source burn_cpu >annotated
    man -w pmushim-record >man
    echo "#include <pmushim.h>" | cc $(pkg-config --cflags pmushim) -fsyntax-only -xc -
'"""
LEFT = "find /usr/local /usr/bin /usr/include /usr/lib/*-gnu /usr/share/[bdfmz]* -name '*pmushim*'"


def make(*arguments, folder=ROOT):
    variables = {"PATH": os.environ["PATH"], "HOME": "/home/somebody"}
    return subprocess.run(["make", "-s", "-C", folder, *arguments], env=variables, text=True,
                          capture_output=True, timeout=MINUTES)


def install(folder, *arguments):
    """Installs what is already built, making the manual in a folder of the test's own."""
    need("lowdown")
    build = folder / "build"
    if not build.exists():
        build.mkdir()
        for name in ["pmushim", "libpmushim.so", "pmushim-lib"]:
            (build / name).symlink_to(BUILD / name)
    return make(f"BUILD={build}", "-o", "all", "-o", build / "pmushim", *arguments)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def commands(box):
    names = re.findall(r"^  ([a-z]+) ", box.tool("help").stdout, re.M)
    return [name for name in names if name != "help"]


def long_flags(box, command):
    return set(re.findall(r"^ +(?:-\w, )?(--[a-z-]+)", box.tool("help", command).stdout, re.M))


@pytest.fixture
def prefix(one_box):
    done = install(one_box.dir, "install", f"PREFIX={one_box.dir}/opt")
    assert done.returncode == 0, done.stderr
    return one_box.dir / "opt"


def test_install_and_uninstall_under_destdir(one_box):
    stage = one_box.dir / "a stage"
    (stage / "usr/bin").mkdir(parents=True)
    (stage / "usr/bin/other").touch()
    places = [f"DESTDIR={stage}", "PREFIX=/usr", "LIBDIR=/usr/lib64"]
    assert install(one_box.dir, "install", *places).returncode == 0
    assert files_in(stage) >= {"usr/include/pmushim.h", "usr/share/man/man1/pmushim.1"}
    one_box.check(stage / "usr/bin/pmushim", "record", one_box.program("burn"), 0.1)
    assert one_box.report().weight("main", "burn_cpu") > 0

    def asked(option):
        found = dict(PKG_CONFIG_PATH=stage / "usr/lib64/pkgconfig")
        return one_box.check("pkg-config", option, "pmushim", env=found).stdout
    assert one_box.tool("--version").stdout == f"pmushim {asked('--modversion')}"
    assert asked("--variable=shim") == "/usr/lib64/libpmushim.so\n"

    assert install(one_box.dir, "uninstall", *places).returncode == 0
    assert files_in(stage) == {"usr/bin/other"} and not list(stage.rglob("*pmushim*"))
    assert install(one_box.dir, "install", f"DESTDIR={stage}", "PREFIX=~/.local").returncode == 0
    assert "home/somebody/.local/bin/pmushim" in files_in(stage)


def test_a_place_that_the_tool_cannot_find_is_refused(one_box):
    done = install(one_box.dir, "install", f"DESTDIR={one_box.dir}/stage", "LIBDIR=/elsewhere")
    assert done.returncode and "would not find the shim" in done.stderr
    assert not (one_box.dir / "stage").exists()


@pytest.mark.full
def test_man_pages_have_every_flag_and_page(one_box, prefix):
    def page(name):
        shown = one_box.check(need("man"), "--warnings", "--nh", "-M", prefix / "share/man", name,
                              env=dict(MANWIDTH=200))
        assert not shown.stderr, name
        return shown.stdout

    first = page("pmushim")
    for command in commands(one_box):
        assert f"pmushim-{command}(1)" in first
        shown = re.findall(r"--[a-z-]+", page(f"pmushim-{command}"))
        assert long_flags(one_box, command) <= set(shown)
    for docs in (ROOT / "docs").glob("*.md"):
        name = docs.stem.removesuffix("s") if docs.stem[:-1] in commands(one_box) else docs.stem
        assert f"pmushim-{name}(" in first, "the README lists every page"
        text = " ".join(page(f"pmushim-{name}").split())
        prose = re.sub(r"(?ms)^ *```.*?^ *```|^#.*?$", "", docs.read_text())
        for code in re.findall(r"`([^`\n]+)`", prose)[:20]:
            assert " ".join(code.replace("\\|", "|").split()) in text, docs


def offered_by_bash(box, prefix, line):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _pmushim
                printf '%s\\n' "${COMPREPLY[@]}" """
    words = line.replace("=", " = ").split(" ")
    return box.check("bash", "-c", script, prefix / "share/bash-completion/completions/pmushim",
                     *words, env=dict(PATH=f"{prefix}/bin:/usr/bin")).stdout.split()


def offered_by_fish(box, prefix, line):
    script = f"source {prefix}/share/fish/vendor_completions.d/pmushim.fish; complete -C '{line}'"
    shown = box.check(need("fish"), "-N", "-c", script, env=dict(PATH=f"{prefix}/bin:/usr/bin"))
    return [row.split("\t")[0].rpartition("=")[2] for row in shown.stdout.splitlines()]


def offered_by_zsh(box, prefix, line):
    """zsh completes only on a terminal, so the line is typed into one; ^X* inserts all matches."""
    box.write(".zshrc", f"""fpath=({prefix}/share/zsh/site-functions $fpath)
        autoload compinit && compinit -u && bindkey -e
        zle -C all complete-word _generic && bindkey ^I all
        zstyle ':completion:all::::' completer _all_matches _complete
        zstyle ':completion:all:*' insert true
        show() {{ print -r -- $BUFFER >offered; exit }}; zle -N show && bindkey ^M show
        zle-line-init() {{ print ready }}; zle -N zle-line-init""")
    script = """zmodload zsh/zpty; zpty shell zsh -d -i; zpty -r -m shell seen '*ready*'
                zpty -w -n shell "$1"$'\\t\\r'; zpty -r shell >/dev/null; cat offered"""
    shown = box.check(need("zsh"), "-fc", script, "-", line,
                      env=dict(PATH=f"{prefix}/bin:/usr/bin"))
    return [word.rpartition("=")[2] or word[:-1] for word in shown.stdout.split()[line.count(" "):]]


@pytest.mark.full
@pytest.mark.parametrize("offered", [offered_by_bash, offered_by_fish, offered_by_zsh])
def test_completion(one_box, prefix, offered):
    one_box.write("some.file", "")
    for line, expected in [
            ("pmushim rep", {"report"}),
            ("pmushim report --format p", {"pprof", "perfetto"}),
            ("pmushim record --call-graph=dw", {"dwarf"}),
            ("pmushim report --no-inl", {"--no-inline"}),
            ("pmushim report -o some.f", {"some.file"}),
            ("pmushim stat -e task-c", {"task-clock"}),
            ("pmushim ctl resu", {"resume"}),
            ("pmushim sched lat", {"latency"}),
            ("pmushim record -F 99 -- whoam", {"whoami"})]:
        assert set(offered(one_box, prefix, line)) == expected, line
    for command in commands(one_box):
        flags = offered(one_box, prefix, f"pmushim {command} --")
        assert long_flags(one_box, command) <= set(flags)


def in_overlay(box, script):
    words = ["unshare", "--mount", "--propagation", "private", "sh", "-ec", OVERLAY + script]
    return box.run(*words, timeout=MINUTES)


def check_main_job(folder, libraries):
    report = Report((folder / "json").read_text(), (folder / "folded").read_text())
    assert report.weight("__libc_start_main", "main", "burn_cpu") > 300_000
    assert f"{libraries}/pmushim-lib/pmushim-libunwind" in (folder / "maps").read_text()
    assert "burn_cpu" in (folder / "html").read_text()
    assert "mul" in (folder / "annotated").read_text()
    assert "man1/pmushim-record.1" in (folder / "man").read_text()


def check_dependencies(box, package):
    depends = box.check("dpkg-deb", "-f", package, "Depends").stdout
    needed = re.findall(r"NEEDED +(\S+)", box.check("objdump", "-p", box.pmushim, box.shim).stdout)
    for library in [*needed, "libcapstone.so.?", "libpfm.so.4"]:
        owners = re.findall(r"^[^:]+", box.check("dpkg", "-S", f"*-gnu/{library}").stdout, re.M)
        assert set(owners) & set(re.split(r"[ ,\n]+", depends)), library


@pytest.mark.full
def test_an_install_and_the_package_outlive_the_checkout(root_box):
    """Both come from one clone, since building is most of the cost."""
    box, clone = root_box, root_box.dir / "clone"
    need("dpkg-deb"), need("lowdown"), need("man")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    box.mkdir(box.dir / "layers")
    if (tried := in_overlay(box, "")).status:
        pytest.skip(f"no overlay in a mount namespace: {tried.stderr}")
    shutil.copy(box.program("burn"), box.dir)
    for name in ["installed", "packaged"]:
        os.chown(box.mkdir(box.dir / name), NOBODY, NOBODY)
    box.check(need("git"), "-c", "safe.directory=*", "clone", "-q", ROOT.as_uri(), clone)
    built = make("deb", folder=clone)
    assert built.returncode == 0, built.stderr
    [package] = [shutil.copy(path, box.dir) for path in clone.glob("build/pmushim_*.deb")]

    done = in_overlay(box, f"""make -s -C clone install; rm -r clone
                               export PATH=/usr/local/bin:$PATH; {MAIN_JOB} installed""")
    assert (done.status, done.stderr) == (0, "")
    check_main_job(box.dir / "installed", "/usr/local/lib")

    done = in_overlay(box, f"""rm -f /var/lib/man-db/auto-update; dpkg -i {package} >&2
                               {MAIN_JOB} packaged >&2; dpkg -r pmushim >&2; {LEFT}""")
    assert (done.status, done.stdout) == (0, ""), done.stderr
    check_main_job(box.dir / "packaged", "-linux-gnu")
    check_dependencies(box, package)
