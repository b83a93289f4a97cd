"""Find the table in a grid of text: its header and rows, without titles, gaps and totals."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from explanet.model.errors import SourceError, counted, listing
from explanet.model.missing import means_missing
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.text_columns import store, type_columns
from explanet.sources.wording import about_columns, excerpt

Rows = NDArray[np.intp]

_MOST_MARGIN_ROWS = 30
_SAMPLE_ROWS = 20
_FIGURE = re.compile(r"[-+]?[.,]?\d[\d.,:/ -]*([eE][-+]?\d+)?")
_TOTAL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|totale|totaal):?", re.IGNORECASE)


@dataclass(frozen=True)
class Grid:
    """Every row of a file or sheet as text, in which an empty cell is an empty text."""

    name: str
    cells: pa.Table
    ragged: dict[int, list[str]] = field(default_factory=dict)
    """The fields of the rows that have more or fewer than the rest, by position."""
    points_are_decimal: bool = True
    """Whether 1.234 can be taken for a fraction when nothing speaks against it."""
    notes: list[str] = field(default_factory=list)

    def row(self, position: int) -> list[str]:
        if position in self.ragged:
            return [cell.strip() for cell in self.ragged[position]]
        return [column[position].as_py() for column in self.cells.columns]

    def filled(self, position: int) -> list[str]:
        return [cell for cell in self.row(position) if cell]

    def quote(self, position: int) -> str:
        return f'"{excerpt(" ".join(self.filled(position)))}"'


def read_grids(
    database: duckdb.DuckDBPyConnection, grids: Iterable[Grid], name: str, options: ReadOptions
) -> Table:
    """The tables of the grids one below the other, typed as a whole."""
    parts: dict[str, pa.Table] = {}
    notes: dict[str, list[str]] = {}
    points_are_decimal = True
    for grid in grids:
        notes[grid.name] = list(grid.notes)
        parts[grid.name] = _table_in(grid, options, notes[grid.name])
        points_are_decimal &= grid.points_are_decimal
    rows, typing_notes = type_columns(database, _stacked(parts), options, points_are_decimal)
    layout_notes = [
        f"{part}: {note}" if len(parts) > 1 else note for part in notes for note in notes[part]
    ]
    total_notes = _unlabelled_total(rows) if options.skip_footer is None else []
    return store(database, rows, name, layout_notes + typing_notes + total_notes)


def _unlabelled_total(rows: pa.Table) -> list[str]:
    """A note if the last row is the sum of the others. That may be chance, so the row stays."""
    for name, column in zip(rows.column_names, rows.columns, strict=True):
        if column.type in (pa.int64(), pa.float64()) and len(column) and column[-1].as_py():
            above, last = column[:-1], column[-1].as_py()
            is_sum = math.isclose(pc.sum(above, min_count=0).as_py(), last)
            if is_sum and len(above.unique()) > 3 and pc.max(above).as_py() < last:
                remark = "the last row is the sum of the others; --skip-footer 1 leaves it out"
                return [about_columns([name], remark)]
    return []


def _stacked(parts: dict[str, pa.Table]) -> pa.Table:
    (first_name, first), *others = parts.items()
    for name, part in others:
        if sorted(part.column_names) != sorted(first.column_names):
            unshared = sorted(set(part.column_names) ^ set(first.column_names))
            raise SourceError(
                f"{name} and {first_name} do not have the same columns: "
                f"{listing(map(excerpt, unshared)) or 'a name is repeated'}. Narrow the glob."
            )
    alike = all(part.schema == first.schema for _, part in others)
    return pa.concat_tables(parts.values(), promote_options="none" if alike else "default")


def _table_in(grid: Grid, options: ReadOptions, notes: list[str]) -> pa.Table:
    trimmed = [pc.utf8_trim_whitespace(column) for column in grid.cells.columns]
    grid = replace(grid, cells=pa.table(trimmed, names=grid.cells.column_names))
    filled = np.array([pc.binary_length(column).to_numpy() > 0 for column in trimmed])
    in_use = np.asarray(filled.any(axis=0))
    for position, fields in grid.ragged.items():
        in_use[position] = bool("".join(fields).strip())
    rows = np.flatnonzero(in_use)
    rows = rows[rows >= (options.skip_rows or 0)]
    width = int(filled[:, rows].any(axis=1).sum())

    if options.skip_rows is None and (titles := _count_titles(grid, rows, width)):
        notes.append(f"Left out {counted(titles, 'row')} above the header: {grid.quote(rows[0])}.")
        rows = rows[titles:]
    header, rows = np.split(rows, [1 if options.header_rows is None else options.header_rows])
    footer = options.skip_footer or 0
    if options.skip_footer is None and (footer := _count_footer(grid, rows, width)):
        notes.append(
            f"Left out {counted(footer, 'row')} below the table: {grid.quote(rows[-footer])}. "
            "--skip-footer 0 keeps all rows."
        )
    rows = rows[: max(len(rows) - footer, 0)]
    if not len(rows):
        raise SourceError(f"{grid.name} has no rows of data{_given_margins(options)}.")

    has_values = np.asarray(filled[:, rows].any(axis=1))
    _check_lengths(grid, header, rows, has_values)
    if options.header_rows is None:
        _check_header(grid, header[0], rows)
    if gaps := int(rows[-1] - rows[0]) + 1 - len(rows):
        notes.append(f"Left out {counted(gaps, 'empty row')}.")
    if len(header) and width > 1 and len(repeats := _repeats(grid, header[0], rows)):
        notes.append(f"Left out {counted(len(repeats), 'repeat')} of the header.")
        rows = np.setdiff1d(rows, repeats)

    names = _names(grid, header)
    kept = [position for position, name in enumerate(names) if name or has_values[position]]
    if len(header) and (unnamed := [f"column{at + 1}" for at in kept if not names[at]]):
        notes.append(f"Columns without a name in the header are called {listing(unnamed)}.")
    unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
    cells = grid.cells.slice(rows[0], len(rows)) if unbroken else grid.cells.take(rows)
    return cells.select(kept).rename_columns([names[at] or f"column{at + 1}" for at in kept])


def _given_margins(options: ReadOptions) -> str:
    given = options.skip_rows or options.header_rows or options.skip_footer
    return " after --skip-rows, --header-rows and --skip-footer" if given else ""


def _count_titles(grid: Grid, rows: Rows, width: int) -> int:
    """Titles are lone cells, or sparse rows that an empty row parts from the table."""
    titles = 0
    for count, position in enumerate(rows[:-1][:_MOST_MARGIN_ROWS], start=1):
        filled = len(grid.filled(position))
        if filled >= width or filled > max(width / 2, 2):
            break
        # Of two columns, the first is often an index without a name.
        lone = filled == 1 and (width > 2 or bool(grid.row(position)[0]))
        if (lone and titles == count - 1) or rows[count] > position + 1:
            titles = count
    return titles


def _count_footer(grid: Grid, rows: Rows, width: int) -> int:
    """A footer is remarks that are short or stand apart, and a row labelled as the total."""
    footer = 0
    for count in range(1, min(len(rows), _MOST_MARGIN_ROWS) if width > 1 else 0):
        position, above = rows[-count], rows[-count - 1]
        label, *rest = grid.filled(position)
        if _TOTAL.fullmatch(label) and not _is_level(grid, position, label):
            footer = count
        elif rest or _FIGURE.fullmatch(label):
            break
        elif position in grid.ragged or position > above + 1:
            footer = count
    return footer


def _is_level(grid: Grid, position: int, label: str) -> bool:
    column = min(grid.row(position).index(label), grid.cells.num_columns - 1)
    return bool(pc.sum(pc.equal(grid.cells[column], label)).as_py() > 1)


def _check_lengths(grid: Grid, header: Rows, rows: Rows, has_values: NDArray[np.bool_]) -> None:
    width = len(has_values)

    def mismatch(position: int) -> str:
        fields = counted(len(grid.ragged[position]), "field")
        return (
            f"Row {position + 1:,} of {grid.name} has {fields} where most rows have {width:,}: "
            f"{grid.quote(position)}."
        )

    for position in np.intersect1d(header, list(grid.ragged)).astype(int):
        names = grid.row(position)
        # A delimiter at the end of the header alone, or of all other rows, does no harm.
        if any(names[width:]) or has_values[len(names) :].any():
            following = next((row for row in rows if row not in grid.ragged), position + 1)
            raise SourceError(
                f"{mismatch(position)} If the header is row {following + 1:,}, pass --skip-rows "
                f"{following}. Otherwise give each column a name, or check --delimiter."
            )
    if len(broken := np.flatnonzero(np.isin(rows, list(grid.ragged)))):
        remaining = len(rows) - broken[0]
        fix = (
            f"If the table ends above it, pass --skip-footer {remaining}."
            if remaining <= _MOST_MARGIN_ROWS
            else "Check --delimiter."
        )
        raise SourceError(
            f"{mismatch(rows[broken[0]])} {fix} Otherwise mend the row: a value that holds the "
            "delimiter needs quotes, and a whole line must have none around it."
        )


def _check_header(grid: Grid, header: int, rows: Rows) -> None:
    """Above columns of figures there should be exactly one row of words."""
    sample = [grid.row(position) for position in rows[:_SAMPLE_ROWS]]
    figures = [
        position
        for position, cells in enumerate(zip(*(sample[1:] or sample), strict=True))
        if (present := [cell for cell in cells if not means_missing(cell)])
        and all(map(_FIGURE.fullmatch, present))
    ]

    def kinds(cells: list[str]) -> list[bool]:
        present = [cells[at] for at in figures if at < len(cells) and not means_missing(cells[at])]
        return [bool(_FIGURE.fullmatch(cell)) for cell in present]

    if set(kinds(grid.row(header))) == {True}:
        raise SourceError(
            f"Row {header + 1:,} of {grid.name} looks like data, not like a header: "
            f"{grid.quote(header)}. Pass --header-rows 0 if there is no header, or --header-rows 1 "
            "if these are the names."
        )
    below = kinds(sample[0])
    # One odd value among figures is more likely a typing error, if the row is otherwise full.
    if set(below) == {False} and (len(below) > 1 or not all(sample[0] + grid.row(header))):
        raise SourceError(
            f"Row {rows[0] + 1:,} of {grid.name} looks like a second header row: "
            f"{grid.quote(rows[0])}. Pass --skip-rows {rows[0]} if it holds the names, "
            "--header-rows 2 to join both rows, or --header-rows 1 if it is data."
        )


def _repeats(grid: Grid, header: int, rows: Rows) -> Rows:
    """The rows that equal the header, as files that were joined end to end have."""
    for column in grid.cells.columns:
        rows = rows[pc.equal(column, column[header]).to_numpy()[rows]]
        if not len(rows):
            break
    return rows


def _names(grid: Grid, header: Rows) -> list[str]:
    """The header rows joined, column by column."""
    joined = (" ".join(column.take(header).to_pylist()) for column in grid.cells.columns)
    return [unicodedata.normalize("NFC", name.strip().replace("\n", " ")) for name in joined]
