"""What every speed benchmark yields, and how it takes a time."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from time import perf_counter
from typing import NamedTuple


class Timing(NamedTuple):
    work: str
    ours: float
    baseline: str
    theirs: float


def timed(work: Callable[[], object], repeats: int = 3) -> tuple[float, object]:
    """The shortest time, and the outcome."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        outcome = work()
        times.append(perf_counter() - start)
    return min(times), outcome


class Finished(NamedTuple):
    seconds: float
    peak_bytes: int
    output: str


def run_process(command: Sequence[object]) -> Finished:
    # A process inherits its parent's peak memory, so a small one goes between.
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, kilobytes = done.stderr.split()[-2:]
    return Finished(float(seconds), 1024 * int(kilobytes), done.stdout)


_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_maxrss, file=sys.stderr)
sys.exit(status != 0)
"""
