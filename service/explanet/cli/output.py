"""Answers go to standard output. Progress and notes go to standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from explanet.model.progress import listening
from explanet.model.wording import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

_QUIET_SECONDS = 0.5
_PIPED_WIDTH = 160


def show(view: "RenderableType") -> None:
    from rich.console import Console

    Console(width=None if sys.stdout.isatty() else _PIPED_WIDTH, highlight=False).print(view)


def show_json(answer: object) -> None:
    print(json.dumps(_finite(answer), indent=2, default=str))


def show_notes(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for note in notes:
        print(f"Note: {printable(note)}", file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar that appears in a terminal once the work turns out to be long."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from explanet.kernels.runtime import on_first_compile

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, started = bar.add_task("", total=None), monotonic()

    def update(step: str, done: float | None) -> None:
        bar.update(task, description=step, total=1, completed=done or 0)
        if monotonic() - started > _QUIET_SECONDS:
            bar.start()

    def announce() -> None:
        console.print("Compiling kernels for this machine. They are kept for later runs.")

    try:
        with listening(update), on_first_compile(announce):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()


def _finite(value: object) -> object:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
