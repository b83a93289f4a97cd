"""Run what callers ask for in other processes, which can be held to a time and a size.

DuckDB's own limits miss some work, such as one enormous string. The system's do not.
"""

import resource
import signal
from asyncio import wrap_future
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process
from anyio.from_thread import start_blocking_portal

from explanet.model.errors import BusyError, LimitError

Outcome = TypeVar("Outcome")

_MOST_WAITING = 200
# Time for DuckDB to stop by itself, which spares starting a new process.
_GRACE_SECONDS = 1.0


class Workers:
    def __init__(self, at_once: int, memory_bytes: int) -> None:
        self._limiter, self._memory_bytes = CapacityLimiter(at_once), memory_bytes

    @contextmanager
    def running(self) -> Iterator[None]:
        """AnyIO keeps one pool of processes per event loop, so each kind of work gets a loop.

        In a shared pool, every process would come to load the kernels and each run's rows.
        """
        with start_blocking_portal() as self._portal:
            yield

    async def run(self, work: Callable[[], Outcome], seconds: float) -> Outcome:
        if self._limiter.statistics().tasks_waiting >= _MOST_WAITING:
            raise BusyError("Too many queries are waiting. Try again shortly.")
        async with self._limiter:
            began = monotonic()
            try:
                return await wrap_future(self._portal.start_task_soon(self._send, work, seconds))
            except (BrokenWorkerProcess, MemoryError):
                if monotonic() - began > seconds:
                    raise LimitError(f"It took longer than its limit of {seconds:g} s.") from None
                raise LimitError("It needs more memory than it may have.") from None

    async def _send(self, work: Callable[[], Outcome], seconds: float) -> Outcome:
        return await to_process.run_sync(
            _confined,
            *(work, seconds + _GRACE_SECONDS, self._memory_bytes),
            cancellable=True,
            limiter=CapacityLimiter(1),
        )


def _confined(work: Callable[[], Outcome], seconds: float, memory_bytes: int) -> Outcome:
    """Unhandled, the alarm ends the process, whatever it is in the middle of."""
    before, usage = resource.getrlimit(resource.RLIMIT_DATA), Path("/proc/self/statm")
    if usage.exists() and before[1] == resource.RLIM_INFINITY:
        in_use = int(usage.read_text().split()[5]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_DATA, (in_use + memory_bytes, before[1]))
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        resource.setrlimit(resource.RLIMIT_DATA, before)
