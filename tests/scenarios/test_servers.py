"""Servers under load on loopback answer rightly, end as asked, and leave a true profile."""

import os
import re
import signal
import socket
import time
import urllib.request
from pathlib import Path

import pytest
from pytest import approx

import harness
from truth import rooted_share

pytestmark = [pytest.mark.full, pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])]


@pytest.fixture
def port():
    """A loopback port that stays bound, so that only a server with SO_REUSEADDR can take it."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def wait_until_listening(server, port):
    for _ in range(600):
        assert server.poll() is None, server.communicate()
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    pytest.fail("the server never listened")


def cpu_us(pid):
    """The kernel's figure for a process and the children that it has reaped."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) * 1e6 / os.sysconf("SC_CLK_TCK")


def end(box, server, ending, used_us):
    """Ends the server, and checks its status and its profile."""
    os.killpg(server.pid, signal.Signals[ending])
    server.communicate(timeout=harness.TIMEOUT)
    assert server.returncode == (0 if ending == "SIGTERM" else -signal.SIGKILL)
    report = box.report()
    assert all(process["complete"] for process in report.processes) == (ending == "SIGTERM")
    # A server that runs in bursts shorter than a tick has its last few in no sample.
    assert report.sampled_us == approx(used_us, rel=0.1, abs=0.1e6)
    assert rooted_share(report) > 0.9
    return report


def test_nginx(box, port, ending):
    page = " ".join(map(str, range(5000)))
    box.write("index.html", page)
    template = (harness.ROOT / "tests/scenarios/sources/nginx.conf").read_text()
    box.write("nginx.conf", template.replace("PORT", str(port)))
    url = f"http://127.0.0.1:{port}/"
    with box.start(harness.need("nginx"), "-p", box.dir, "-c", "nginx.conf", "-e", "stderr",
                   preload=True) as server:
        wait_until_listening(server, port)
        load = box.check(harness.need("wrk"), "-t1", "-c8", "-d2", "--timeout", "30", "-H",
                         "Accept-Encoding: gzip", url).stdout
        assert not re.search("Socket errors|Non-2xx", load), load
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert direct.open(url).read().decode() == page
        workers = box.check("pgrep", "-P", server.pid).stdout.split()
        report = end(box, server, ending, sum(map(cpu_us, [server.pid, *workers])))
    assert {process["pid"] for process in report.processes} == {server.pid, *map(int, workers)}
    assert report.weight("deflate") > 0.2 * report.weight()


def test_redis(box, port, ending):
    address = ["-h", "127.0.0.1", "-p", port]
    with box.start(harness.need("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save",
                   "", "--loglevel", "warning", preload=True) as server:
        wait_until_listening(server, port)
        box.check(harness.need("redis-benchmark"), *address, "-n", 100000, "-q", "incr", "hits")
        assert box.check("redis-cli", *address, "get", "hits").stdout == "100000\n"
        report = end(box, server, ending, cpu_us(server.pid))
    assert report.weight("aeMain") > 0.8 * report.weight()
