"""main calls outer, which calls hot, for as many seconds of CPU time as the argument says."""

import os
import sys
import time


def hot(x: int) -> int:
    for _ in range(20000):
        x = (x * 1103515245 + 12345) % 2**31
    return x


def outer(seconds: float) -> None:
    end = time.process_time() + seconds
    while time.process_time() < end:
        hot(1)


def main() -> None:
    if "fork" in sys.argv and os.fork():
        os.wait()
    else:
        outer(float(sys.argv[1]))
        print("done")


main()
