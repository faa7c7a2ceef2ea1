"""Threads, forked workers, a child, an extension module and a signal."""
import concurrent.futures
import signal
import subprocess
import zlib


def hot(n):
    return zlib.crc32(zlib.compress(repr([i * i % 1009 for i in range(n)]).encode()))


for pool in concurrent.futures.ThreadPoolExecutor, concurrent.futures.ProcessPoolExecutor:
    with pool(2) as workers:
        print(list(workers.map(hot, range(400000, 400004))))
print(subprocess.run("exit 3", shell=True).returncode, signal.getsignal(signal.SIGTRAP))
signal.signal(signal.SIGURG, lambda *_: print("urgent"))
signal.raise_signal(signal.SIGURG)
