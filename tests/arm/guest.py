"""Boots an emulated aarch64 machine, and runs commands in it as the scenarios' Box does."""

import base64
import os
import select
import shlex
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import harness
import pytest

ARM = harness.BUILD / "arm"
KERNELS = {"6.1": "cloud-arm64", "6.12": "6.12-cloud-arm64", "6.12-16k": "6.12-arm64-16k"}
TIMEOUT = 300  # only ends a hang
PARANOID = {"root": 3, "user": 2, "debian": 3, "denied": 2}


@dataclass(frozen=True)
class Machine:
    """The guest's clock goes by its instructions, so load on the real machine changes nothing."""

    kernel: str
    cpu: str = "neoverse-n1"
    shift: int = 2  # an instruction takes 2 ** shift nanoseconds

    def __str__(self):
        return self.kernel + ("-exact" if self.shift == 0 else "")


OLD, NEW = Machine("6.1"), Machine("6.12")
# A cycle is a nanosecond, so here it is also an instruction.
EXACT = [Machine("6.1", shift=0), Machine("6.12", shift=0)]
# 16 KiB pages, signed return addresses, and vectors so long that a signal frame has a second part.
LARGE = Machine("6.12-16k", "max,pauth-impdef=on,sve-max-vq=16")

# The other emulated counters overflow late, so cycles are not both counted and sampled.
FREE_CYCLE_COUNTER = dict(EVENTS="instructions")


def on(*machines):
    return pytest.mark.parametrize("machine", machines, ids=str)


def in_modes(*modes):
    return pytest.mark.parametrize("mode", modes)


class Guest:
    def __init__(self, machine):
        self.machine = machine
        self.console = b""
        self.qemu = subprocess.Popen(
            ["qemu-system-aarch64", "-M", "virt", "-cpu", machine.cpu, "-smp", "1", "-m", "2048",
             "-icount", f"shift={machine.shift},sleep=off", "-nic", "none", "-display", "none",
             "-monitor", "none", "-serial", "stdio", "-no-reboot",
             "-kernel", ARM / "kernels" / KERNELS[machine.kernel], "-initrd", ARM / "initrd",
             "-append", "console=ttyAMA0 loglevel=1 panic=-1 norandmaps"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.expect(b"@ready")

    def stop(self):
        with self.qemu:
            self.qemu.kill()

    def is_up(self):
        return self.qemu.poll() is None

    def expect(self, mark):
        """Returns the rest of the console's next line with this mark."""
        deadline = time.monotonic() + TIMEOUT
        while b"\n" not in self.console.partition(mark)[2]:
            ready = select.select([self.qemu.stdout], [], [], max(deadline - time.monotonic(), 0))
            more = os.read(self.qemu.stdout.fileno(), 1 << 16) if ready[0] else b""
            if not more:
                self.stop()
                raise RuntimeError(f"the guest hung or died: {self.console[-4000:]}")
            self.console += more
        line, _, self.console = self.console.partition(mark)[2].partition(b"\n")
        return line

    def shell(self, line):
        self.qemu.stdin.write(line.encode() + b"\n")
        status, *streams = self.expect(b"@done,").split(b",")
        return harness.Result(int(status), *(base64.b64decode(s).decode() for s in streams), None)


class GuestBox(harness.Box):
    """Besides the scenarios' modes there is `debian`: unprivileged, at perf_event_paranoid 3."""

    def __init__(self, guest, mode):
        self.guest, self.mode = guest, mode
        self.stage = Path("/opt")
        self.shim, self.pmushim = self.stage / "libpmushim.so", self.stage / "pmushim"
        self.dir = Path("/tmp/work")
        self.uid = 0 if mode == "root" else harness.NOBODY
        made = guest.shell(f"rm -rf /tmp/* && mkdir {self.dir} && chown {self.uid} {self.dir} && "
                           f"echo {PARANOID[mode]} >/proc/sys/kernel/perf_event_paranoid")
        assert made.status == 0, made.stderr

    def run(self, *command, preload=False, timeout=None, **settings):
        variables = {"LD_PRELOAD": self.shim} if preload else {}
        variables |= {f"PMUSHIM_{key}": value for key, value in settings.items()}
        user = ["/usr/sbin/chroot", f"--userspec={self.uid}:{self.uid}", "--skip-chdir", "/"]
        deny = [self.program("deny_perf"), "errno"] if self.mode == "denied" else []
        words = [*(user if self.uid else []), *deny, "/usr/bin/env", "--default-signal",
                 *(f"{k}={v}" for k, v in variables.items()), *command]
        line = shlex.join(map(str, words))
        return self.guest.shell(f"cd {self.dir} && exec busybox setsid {line}")

    def report(self, *arguments):
        line = shlex.join(map(str, [self.pmushim, "report", *arguments, "--format"]))
        result = self.guest.shell(f"cd {self.dir} && {line} json && printf '\\0' && {line} folded")
        assert result.status == 0, result.stderr
        return harness.Report(*result.stdout.split("\0"))
