"""What every speed benchmark yields, and how it takes a time."""

from collections.abc import Callable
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
