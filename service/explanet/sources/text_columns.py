"""Give columns of text their types, from all of their values.

Each decision is made on a column's distinct values, which are usually few.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.errors import SourceError, listing
from explanet.model.missing import LIKELY_MISSING, MISSING, means_missing
from explanet.model.reading import ReadOptions
from explanet.model.sql import identifier
from explanet.model.table import Table
from explanet.sources.dates import read_dates, read_formatted
from explanet.sources.numbers import NumberColumn, notations
from explanet.sources.readings import Reading, count_matches, matches
from explanet.sources.schema import register, source_types
from explanet.sources.wording import about_columns, excerpt

_TEXTS_JUDGED = 1_000


class _TextColumn:
    """A column as its distinct texts, and for each row the position of its text among them."""

    def __init__(self, name: str, cells: pa.ChunkedArray, options: ReadOptions) -> None:
        self.name = name
        encoded = cells.dictionary_encode().combine_chunks()
        self.positions = encoded.indices
        blanks = pa.array(["", *map(str.strip, options.null_values)], encoded.dictionary.type)
        self.texts = pc.if_else(pc.is_in(encoded.dictionary, blanks), None, encoded.dictionary)
        missing = pc.is_in(pc.ascii_lower(self.texts), pa.array(MISSING))
        self.markers = self.texts.filter(missing).to_pylist()
        self.is_value = pc.and_not(self.texts.is_valid(), missing)
        self.values = self.texts.filter(self.is_value)
        self.numbers = NumberColumn(name, self.values, notations(options))

    def typed(self, reading: Reading | None) -> tuple[pa.Array, list[str]]:
        """The rows as the reading has them, or as text unless it fits every value; and remarks."""
        if reading is None or reading.values.null_count:
            return _composed(self.texts).take(self.positions), self._why_text(reading)
        remarks = list(reading.remarks)
        if guessed := [text for text in self.markers if text.lower() in LIKELY_MISSING]:
            remarks.append(f"{listing(sorted(guessed))} read as missing")
        among_values = pc.subtract(pc.cumulative_sum(self.is_value.cast(pa.int32())), 1)
        distinct = reading.values.take(pc.if_else(self.is_value, among_values, None))
        return distinct.take(self.positions), remarks

    def _why_text(self, reading: Reading | None) -> list[str]:
        """A remark if the column is so nearly typed that the user may expect it to be."""
        if reading is None:
            units = pc.extract_regex(self.values, r"^-?[\d.,]+ (?P<unit>[A-Za-z]+)$")
            if len(units) > 3 and not units.null_count and len(units.field(0).unique()) == 1:
                unit = excerpt(units.field(0)[0].as_py())
                return [f'kept as text because of the unit "{unit}" beside each number']
            return []
        misfits = self.values.filter(reading.values.is_null())
        fits = len(self.values) - len(misfits)
        is_dated = pa.types.is_temporal(reading.values.type)
        if is_dated or (fits > len(misfits) and len(misfits) <= max(3, fits / 10)):
            shown = listing(map(excerpt, sorted(misfits.to_pylist())), most=3)
            notation = "--date-format" if is_dated else "--decimal"
            return [f"kept as text because of {shown}; see --null-values and {notation}"]
        return []


def type_columns(
    database: duckdb.DuckDBPyConnection,
    cells: pa.Table,
    options: ReadOptions,
    points_are_decimal: bool = True,
) -> tuple[pa.Table, list[str]]:
    """The table with a type for each column of trimmed text, and notes on what was decided."""
    positions = [at for at, field in enumerate(cells.schema) if field.type == pa.large_string()]
    fields, columns = cells.schema, cells.columns

    def typed(position: int) -> tuple[pa.Array, list[str]]:
        column = text_columns[position]
        with database.cursor() as cursor:
            reading = formatted.get(position)
            return column.typed(reading or _best_reading(cursor, column, marks, points_are_decimal))

    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        encoded = pool.map(lambda at: _TextColumn(fields[at].name, columns[at], options), positions)
        text_columns = dict(zip(positions, encoded, strict=True))
        formatted = _formatted_dates(database, text_columns, options.date_format)
        marks = {mark for column in text_columns.values() for mark in column.numbers.shown_marks}
        outcomes = list(pool.map(typed, positions))
    remarked: dict[str, list[str]] = defaultdict(list)
    for position, (values, remarks) in zip(positions, outcomes, strict=True):
        column = text_columns[position]
        cells = cells.set_column(position, column.name, values)
        for remark in remarks:
            remarked[remark].append(column.name)
    return cells, [about_columns(names, remark) for remark, names in remarked.items()]


def written_as_text(
    database: duckdb.DuckDBPyConnection, distinct: Sequence[str]
) -> Literal["numbers", "dates"] | None:
    """What nearly all of a column's texts are, in a source that keeps its own types."""
    some = distinct[:: len(distinct) // _TEXTS_JUDGED + 1]
    texts = pa.array([text.strip() for text in some if not means_missing(text)], pa.large_string())
    if not len(texts):
        return None
    numbers = NumberColumn("", texts, notations(ReadOptions()))
    if any(
        count_matches(numbers.texts, each.pattern) >= 0.9 * len(texts) for each in numbers.notations
    ):
        return "numbers"
    try:
        dates = read_dates(database, "", texts)
    except SourceError:  # Dates either way, though in doubt which.
        return "dates"
    return "dates" if dates and dates.values.null_count <= 0.1 * len(texts) else None


def store(
    database: duckdb.DuckDBPyConnection, rows: pa.Table, name: str, notes: list[str]
) -> Table:
    """Copy typed rows into the table `source`. Arrow has held the widest integers as decimals."""
    notes = notes + register(database, "typed", rows)
    columns = ", ".join(
        f"{column}::HUGEINT AS {column}" if pa.types.is_decimal(arrow_type) else column
        for column, arrow_type in zip(
            map(identifier, database.table("typed").columns), rows.schema.types, strict=True
        )
    )
    database.execute(f"CREATE TABLE source AS SELECT {columns} FROM typed")
    database.unregister("typed")
    return Table(database, name, source_types(database), notes)


def _formatted_dates(
    database: duckdb.DuckDBPyConnection,
    columns: dict[int, _TextColumn],
    date_format: str | None,
) -> dict[int, Reading]:
    """The columns that have the user's format. A number that fits by chance does not count."""
    if date_format is None:
        return {}
    readings = {
        position: reading
        for position, column in columns.items()
        if (reading := read_formatted(database, column.values, date_format))
        and not (reading.values.null_count and column.numbers.all_fit)
    }
    if not readings:
        raise SourceError(f"No column has dates in --date-format {date_format!r}.")
    return readings


def _best_reading(
    database: duckdb.DuckDBPyConnection,
    column: _TextColumn,
    marks: set[str],
    points_are_decimal: bool,
) -> Reading | None:
    if not len(column.values):
        return None
    if count_matches(column.values, "(?i)true|false") == len(column.values):
        return Reading(matches(column.values, "(?i)true"))
    dates = None if column.numbers.all_fit else read_dates(database, column.name, column.values)
    return dates or column.numbers.read(marks, points_are_decimal)


def _composed(texts: pa.Array) -> pa.Array:
    """One spelling for an accented letter, which macOS writes as two characters."""
    if not pc.match_substring_regex(texts, r"[^\x00-\x{2ff}]").true_count:
        return texts
    composed = [text and unicodedata.normalize("NFC", text) for text in texts.to_pylist()]
    return pa.array(composed, texts.type)
