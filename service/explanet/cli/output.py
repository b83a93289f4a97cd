"""Answers go to standard output. Progress and notes go to standard error."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING, Any

from explanet.model.progress import COMPILING, listening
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


def show_records(records: Sequence[Mapping[str, Any]], shown: Sequence[str], as_json: bool) -> None:
    """A table of the fields named, or all of them in JSON."""
    from explanet.report.grids import records_view

    if as_json:
        show_json(records)
    else:
        show(records_view(records, shown))


def show_error(message: str) -> None:
    print(f"Error: {printable(message)}", file=sys.stderr)


def show_notes(notes: Iterable[str]) -> None:
    sys.stdout.flush()
    for note in notes:
        print(f"Note: {printable(note)}", file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[None]:
    """A bar that appears in a terminal once the work turns out to be long."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task, started = bar.add_task("", total=None), monotonic()

    announce_once = cache(lambda: console.print(f"{COMPILING}. They are kept for later runs."))

    def update(step: str, done: float | None) -> None:
        if step == COMPILING:
            return announce_once()
        bar.update(task, description=step, total=1, completed=done or 0)
        if monotonic() - started > _QUIET_SECONDS:
            bar.start()
        return None

    try:
        with listening(update):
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
