"""CSV and TSV files to grids of text.

Arrow parses them, because it is quick and reports every row of the wrong length. It is lenient
about quotes, so Python's own reader looks at the files in which that could matter.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.csv

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.decoding import read_text
from explanet.sources.layout import Grid, read_grids
from explanet.sources.schema import check_width

# On a tie the earlier one wins: commas are common within values, tabs and semicolons are not.
_DELIMITERS = ("\t", ";", ",", "|")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 20
_BLOCK_BYTES = 1 << 24


def read_delimited(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    with _long_fields():
        return read_grids(database, (_grid(file, options) for file in files), name, options)


def _grid(file: Path, options: ReadOptions) -> Grid:
    text = read_text(file, options.encoding)
    skip_rows = options.skip_rows or 0
    shapes = {mark: _shape(text, mark, skip_rows) for mark in _delimiters(options.delimiter)}
    delimiter = max(shapes, key=lambda mark: (shapes[mark][0] > 1, shapes[mark][1]))
    width = shapes[delimiter][0]
    check_width(width, str(file))
    if width == 1:
        _check_single_column(file, text, delimiter, options)

    # Arrow takes a quote that follows a blank for part of the value.
    padded = '"' in text and re.search(f'{re.escape(delimiter)} +"', text)
    grid = _parse(file, _without_padding(text, delimiter) if padded else text, delimiter, width)
    if '"' in text and len(grid.cells) < text.count("\n") + (not text.endswith("\n")):
        _check_quotes(file, text, delimiter)
    return grid


def _delimiters(given: str | None) -> tuple[str, ...]:
    if given is None:
        return _DELIMITERS
    delimiter = "\t" if given.lower() in ("tab", r"\t") else given
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise SourceError(f"--delimiter must be one ASCII character or 'tab', not {given!r}.")
    return (delimiter,)


def _records(text: str, delimiter: str, strict: bool = False) -> Iterator[list[str]]:
    lines = io.StringIO(text)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=strict)


def _sample(text: str, delimiter: str, skip_rows: int) -> list[list[str]]:
    records = _records(text[:_SAMPLE_CHARACTERS], delimiter)
    filled = (fields for fields in islice(records, skip_rows, None) if "".join(fields).strip())
    return list(islice(filled, _SAMPLE_ROWS))


def _shape(text: str, delimiter: str, skip_rows: int) -> tuple[int, int]:
    """The number of fields that holds most of the first rows' cells, and how many rows have it."""
    widths = Counter(map(len, _sample(text, delimiter, skip_rows)))
    return max(widths.items(), key=lambda shape: shape[0] * shape[1], default=(1, 0))


def _check_single_column(file: Path, text: str, delimiter: str, options: ReadOptions) -> None:
    """One column whose every line holds the same delimiter is a table that was not split."""
    lines = [fields[0] for fields in _sample(text, delimiter, options.skip_rows or 0)]
    for mark in _DELIMITERS:
        if len(lines) > 1 and all(mark in line for line in lines):
            if _shape(text, mark, options.skip_rows or 0)[0] > 1:
                raise SourceError(f"{file} is separated by {mark!r}. Pass --delimiter {mark!r}.")
            raise SourceError(
                f"Each line of {file} is wrapped in quotes, so it reads as one column. A "
                f"spreadsheet does that when it saves a file that it did not split at {mark!r}. "
                "Use the original file, or split the column there and save it again."
            )


def _without_padding(text: str, delimiter: str) -> str:
    rewritten = io.StringIO()
    csv.writer(rewritten, delimiter=delimiter).writerows(_records(text, delimiter))
    return rewritten.getvalue()


def _check_quotes(file: Path, text: str, delimiter: str) -> None:
    """A value spans lines. Make sure that it is not a stray quote that swallows rows."""
    complete = 0
    try:
        for _ in _records(text, delimiter, strict=True):
            complete += 1
    except csv.Error as error:
        raise SourceError(
            f"Row {complete + 1:,} of {file} opens a quote that does not close at the end of a "
            'value. Close it, and write a quote within a value twice ("").'
        ) from error


def _parse(file: Path, text: str, delimiter: str, width: int) -> Grid:
    ragged: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        ragged[row.number - 1] = next(_records(row.text, delimiter), [])
        return "skip"

    names = [str(position) for position in range(width)]
    cells = pyarrow.csv.read_csv(
        pa.BufferReader(text.encode()),
        # With threads, Arrow does not know the number of a row.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(default_column_type=pa.large_string(), check_utf8=False),
    )
    if ragged:
        # Cut or pad them and put them back, for the layout to tell titles from broken rows.
        fitted = [(fields + [""] * width)[:width] for fields in ragged.values()]
        extra = pa.table(list(zip(*fitted, strict=True)), schema=cells.schema)
        regular = np.delete(np.arange(len(cells) + len(extra)), list(ragged))
        cells = pa.concat_tables([cells, extra]).take(np.argsort(np.append(regular, list(ragged))))
    return Grid(str(file), cells, ragged, points_are_decimal=delimiter != ";")


@contextmanager
def _long_fields() -> Iterator[None]:
    """Lift the limit of Python's reader, which is 131,072 characters to a value."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)
