"""Text and tables for a terminal, in which users' text stays text."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from rich import box
from rich.table import Table
from rich.text import Text

from explanet.model.wording import printable


def plain(text: str, style: str = "") -> Text:
    """Text in which neither markup nor escape codes mean anything."""
    return Text(printable(text), style)


def grid(texts: Sequence[str], figures: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    """Columns of text that may wrap, then columns of figures that may not."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in texts:
        table.add_column(plain(name), overflow="fold")
    for name in figures:
        table.add_column(plain(name), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(plain, row))
    return table


def records_view(records: Sequence[Mapping[str, Any]], fields: Sequence[str]) -> Table:
    return grid(fields, (), [[_cell(record[name]) for name in fields] for record in records])


def _cell(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ", "seconds").replace("+00:00", " UTC")
    return "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
