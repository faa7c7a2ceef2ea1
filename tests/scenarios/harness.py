"""Runs commands as a user would, in one of three modes, and reads what the tool prints."""

import contextlib
import fcntl
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import tempfile
import termios
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PMUSHIM_TEST_BUILD", ROOT / "build"))
MODES = ("root", "user", "denied")
IS_ROOT = os.geteuid() == 0
NOBODY = 65534
# The developer's GCC and Node.js, which are newer than Debian's; otherwise Debian's programs.
PATH = ":".join([*(os.path.dirname(path) for path in map(shutil.which, ["gcc", "node"]) if path),
                 "/usr/bin:/bin:/usr/sbin:/sbin"])
TIMEOUT = 120  # only ends a hang; no test depends on speed


def why_not(mode):
    """Says why this machine cannot give the mode, or returns None."""
    paranoid = Path("/proc/sys/kernel/perf_event_paranoid")
    if mode == "root" and not IS_ROOT:
        return "not run as root"
    if mode == "user" and not (paranoid.exists() and int(paranoid.read_text()) == 2):
        return "perf_event_paranoid is not 2"
    return None


def need(program):
    """Returns the path of an installed program, or skips the test."""
    return shutil.which(program, path=PATH) or pytest.skip(f"no {program}; see `make setup-full`")


def slow_folders(seconds):
    """A launcher, under which each folder takes this long to make."""
    return [need("strace"), "-fo/dev/null", "-etrace=mkdirat",
            f"-einject=mkdirat:delay_enter={seconds}s"]


@contextlib.contextmanager
def public_folder():
    with tempfile.TemporaryDirectory(prefix="pmushim-test-") as name:
        os.chmod(name, 0o755)
        yield Path(name).resolve()


@contextlib.contextmanager
def staged():
    """Copies what was built to where every user can run it; the checkout may be private."""
    with public_folder() as stage:
        built = [BUILD / "libpmushim.so", BUILD / "pmushim"]
        for path in [*built, *BUILD.glob("tests/hosts/*"), *BUILD.glob("tests/programs/*")]:
            if path.is_file():
                os.chmod(shutil.copy(path, stage), 0o755)
        shutil.copytree(BUILD / "pmushim-lib", stage / "pmushim-lib")
        for path in [stage / "pmushim-lib", *stage.glob("pmushim-lib/*")]:
            path.chmod(0o755)
        yield stage


@dataclass
class Result:
    status: int  # as a shell gives it: 128 + N for signal N
    stdout: str
    stderr: str
    cpu_ns: float  # from wait4: the command and the children that it waited for


class Report:
    """A run as `pmushim report` gives it: .json and its parts, and .stacks from the folded form."""

    def __init__(self, json_text, folded_text):
        self.json = json.loads(json_text)
        self.processes = self.json["processes"]
        self.threads = [thread for process in self.processes for thread in process["threads"]]
        self.cpu_ns = self.json["coverage"]["cpu_ns"]
        self.stacks = parse_folded(folded_text)
        # Rows, in microseconds, for the time that no sample stands for.
        self.gaps = {row["name"]: row["self"] for row in self.json["functions"]
                     if row.get("sampled") is False}
        self.sampled = [stack for stack in self.stacks if self.gaps.keys().isdisjoint(stack[0])]
        self.sampled_us = sum(weight for _, weight in self.sampled)

    def thread(self, name):
        [found] = [thread for thread in self.threads if thread["name"] == name]
        return found

    def total(self, member):
        return sum(thread[member] for thread in self.threads)

    def weight(self, *functions):
        """The weight (microseconds, for time) of the stacks that hold all these functions."""
        return sum(weight for frames, weight in self.stacks if set(functions) <= set(frames))


def parse_folded(text):
    """Returns (frames from the root, weight) for each line."""
    lines = (line.rpartition(" ") for line in text.splitlines())
    return [(stack.split(";"), float(weight)) for stack, _, weight in lines]


def children_cpu_ns():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


class Box:
    """An empty working folder, .dir, in which commands run in one mode with a clean environment.

    Keyword arguments in capitals are settings: FREQ=99 sets PMUSHIM_FREQ. `env` holds other
    variables, and the remaining keywords go to subprocess.Popen.
    """

    def __init__(self, mode, stage, folder):
        self.mode = mode
        self.stage = stage
        self.shim = stage / "libpmushim.so"
        self.pmushim = stage / "pmushim"
        self.uid = NOBODY if IS_ROOT and mode != "root" else os.geteuid()
        self.dir = self.mkdir(folder / "work")
        self.tmp = self.mkdir(folder / "tmp")
        self.tmp.chmod(0o1777)
        self.output = self.dir / "pmushim.data"

    def program(self, name):
        """The program built from tests/hosts/NAME.c or tests/programs/NAME.c."""
        return self.stage / name

    def give(self, path):
        if self.uid != os.geteuid():
            os.chown(path, self.uid, self.uid)

    def mkdir(self, path):
        path.mkdir()
        self.give(path)
        return path

    def write(self, name, content):
        path = self.dir / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.give(path)
        return path

    def copy(self, source):
        """Copies in a file, named from the root of the checkout."""
        return self.write(Path(source).name, (ROOT / source).read_bytes())

    @contextlib.contextmanager
    def start(self, *command, preload=False, under=(), env=None, **options):
        """Yields a Popen, then ends its process group. `under` is a launcher, never preloaded."""
        variables = {"LD_PRELOAD": self.shim} if preload else {}
        variables |= {f"PMUSHIM_{key}": options.pop(key) for key in list(options) if key.isupper()}
        variables |= env or {}
        deny = [self.program("deny_perf"), "errno"] if self.mode == "denied" else []
        words = [*deny, *under, "env", "--default-signal",
                 *(f"{k}={v}" for k, v in variables.items()), *command]
        defaults = dict(
            cwd=self.dir, start_new_session=True, encoding="utf-8", errors="surrogateescape",
            env=dict(PATH=PATH, HOME=self.dir, TMPDIR=self.tmp, LANG="C.UTF-8"),
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        if self.uid != os.geteuid():
            defaults |= dict(user=self.uid, group=self.uid, extra_groups=[])
        with subprocess.Popen([str(word) for word in words], **defaults | options) as process:
            try:
                yield process
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *command, input=None, timeout=TIMEOUT, **options):
        """Runs a command to its end, by default without the shim."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        before = children_cpu_ns()
        with self.start(*command, **options) as process:
            stdout, stderr = process.communicate(input, timeout)
        status = process.returncode if process.returncode >= 0 else 128 - process.returncode
        return Result(status, stdout, stderr, children_cpu_ns() - before)

    def check(self, *command, **options):
        """Runs a command that must succeed."""
        result = self.run(*command, **options)
        assert result.status == 0, f"{command}: status {result.status}\n{result.stderr}"
        return result

    def profile(self, *command, **options):
        """Runs a command with the shim preloaded."""
        return self.run(*command, preload=True, **options)

    def on_terminal(self, *command, **options):
        """Profiles a command with its stderr on a terminal, and returns the lines shown there."""
        screen, terminal = pty.openpty()
        self.check(*command, preload=True, stderr=terminal, **options,
                   preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0))
        os.close(terminal)
        shown = b""
        with open(screen, "rb", buffering=0) as reader, contextlib.suppress(OSError):
            while chunk := reader.read(4096):
                shown += chunk
        return shown.decode().splitlines()

    def tool(self, *arguments, **options):
        return self.run(self.pmushim, *arguments, **options)

    def text(self, *arguments):
        """What a successful `pmushim report ARGUMENTS` prints, with its notes on stderr."""
        result = self.check(self.pmushim, "report", *arguments)
        return result.stdout + result.stderr

    def report(self, *arguments):
        return Report(*(self.check(self.pmushim, "report", *arguments, "--format", form).stdout
                        for form in ("json", "folded")))
