"""How kernels are compiled and spread over the cores.

Kernels release the GIL and run on plain threads. Numba's own thread pools are unsafe under
either `fork` or concurrent callers, and a server has both.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from queue import Empty, SimpleQueue
from typing import TypeVar, cast

import numba
from numba.core import event

from explanet.model.progress import COMPILING, report

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

THREADS: int = numba.config.NUMBA_NUM_THREADS
_ROWS_FOR_A_THREAD = 20_000


def kernel(function: Function) -> Function:
    """Compile a function on first use, and keep the machine code on disk."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    # With neither the install nor a cache folder writable, each process compiles for itself.
    with suppress(RuntimeError):
        compiled.enable_caching()
    return cast(Function, compiled)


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
    outcomes: dict[int, Outcome] = {}
    waiting = SimpleQueue[int]()
    for index in range(len(items)):
        waiting.put(index)

    def take_turns() -> None:
        try:
            for index in _drained(waiting):
                outcomes[index] = work(items[index])
        finally:
            list(_drained(waiting))  # After an error, the other threads stop as well.

    # The caller works too, so it never waits for a thread that is busy elsewhere.
    helpers = [_pool().submit(copy_context().run, take_turns) for _ in items[1:THREADS]]
    try:
        take_turns()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return [outcomes[index] for index in range(len(items))]


def _drained(waiting: SimpleQueue[int]) -> Iterator[int]:
    with suppress(Empty):
        while True:
            yield waiting.get_nowait()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS - 1, "kernels")


os.register_at_fork(after_in_child=_pool.cache_clear)


class _Announcer(event.Listener):  # type: ignore[misc]
    """Compiling takes a while, so whoever watches the progress is told of it."""

    def on_start(self, compilation: event.Event) -> None:
        if compilation.data["dispatcher"].py_func.__module__.startswith(__package__):
            report(COMPILING)

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
