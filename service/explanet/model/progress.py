"""Progress of long work, reported to whoever listens: a terminal, a job, or nobody."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
"""Takes the current step and the share of it that is done, if that is known."""

COMPILING = "Compiling kernels for this machine"

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(step: str, done: float | None = None) -> None:
    if listener := _listener.get():
        listener(step, done)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
