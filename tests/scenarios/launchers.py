"""Starts MPI jobs, in a network namespace with only loopback: launchers listen on every address."""

import os
import subprocess

import pytest

from harness import PATH, ROOT, need

OPEN_MPI = dict(OMPI_MCA_btl="self,vader", OMPI_MCA_btl_vader_single_copy_mechanism="none",
                OMPI_MCA_oob_tcp_if_include="lo", OMPI_MCA_rmaps_base_oversubscribe="1",
                OMPI_MCA_hwloc_base_binding_policy="none", OMPI_MCA_mpi_yield_when_idle="1",
                OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
MPIRUN = ["mpirun.openmpi"]
HYDRA = ["mpiexec.hydra", "-launcher", "fork", "-localhost", "127.0.0.1", "-hosts", "127.0.0.1"]


def loopback_only(box):
    """Returns the words that put a command in such a namespace, or skips the test."""
    own_user = [] if box.uid == 0 else ["--map-current-user", "--keep-caps"]
    script = f'{need("ip")} link set lo up && exec setpriv --inh-caps=-all "$@"'
    words = ["unshare", *own_user, "--net", "sh", "-c", script, "-"]
    if (tried := box.run("true", under=words)).status:
        pytest.skip(f"no network namespace: {tried.stderr}")
    return words


def launch(box, launcher, *arguments, before=(), **options):
    """Runs all ranks on one core, so that what else the machine does falls on them alike."""
    need(launcher[0])
    core = ["taskset", "-c", max(os.sched_getaffinity(0))]
    return box.check(*before, *launcher, *arguments, under=[*loopback_only(box), *core],
                     env=OPEN_MPI, **options)


def build_ranks(box):
    """Builds tests/scenarios/sources/ranks.c as ./ranks."""
    program = box.dir / "ranks"
    subprocess.run([need("mpicc.openmpi"), "-O2", "-g", "-D_GNU_SOURCE", "-I.", "-o", program,
                    "tests/scenarios/sources/ranks.c"], cwd=ROOT, env={"PATH": PATH}, check=True)
    program.chmod(0o755)
    return program
