"""How kernels are compiled and spread over the cores.

Kernels release the GIL and run on plain threads. Numba's own thread pools are unsafe under
either `fork` or concurrent callers, and a server has both.
"""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar, cast

import numba
from numba.core import event

from explanet.model.progress import COMPILING, report

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADS: int = numba.config.NUMBA_NUM_THREADS
_ROWS_FOR_A_THREAD = 50_000


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the machine code on disk."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def in_parallel(
    work: Callable[[Item], Outcome], items: Iterable[Item], rows_each: int = _ROWS_FOR_A_THREAD
) -> list[Outcome]:
    """`work` of each item, in the items' order, computed on all cores if that pays."""
    items = list(items)
    if len(items) <= 1 or THREADS == 1 or rows_each < _ROWS_FOR_A_THREAD:
        return [work(item) for item in items]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items))


class _Announcer(event.Listener):  # type: ignore[misc]
    """Compiling takes a while, so whoever watches the progress is told of it."""

    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            report(COMPILING)

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
