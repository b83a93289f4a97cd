"""What every reader does about columns: their number, names, levels and time zones."""

import re
from collections.abc import Iterable, Sequence
from typing import cast

import duckdb
import pyarrow as pa
from duckdb.sqltypes import DuckDBPyType

from explanet.model.errors import LimitError, SourceError
from explanet.model.reading import MAX_COLUMNS
from explanet.sources.wording import excerpt


def check_width(columns: int, name: str) -> None:
    """Refuse a table with no columns or too many, before its rows are read."""
    if not columns:
        raise SourceError(f"There are no columns in {name}.")
    if columns > MAX_COLUMNS:
        raise LimitError(
            f"There are {columns:,} columns in {name}, and the limit is {MAX_COLUMNS:,}. "
            "Pass a table with only those that matter."
        )


def register(database: duckdb.DuckDBPyConnection, view: str, rows: pa.Table) -> list[str]:
    """Make a view of Arrow rows, and return a note if columns had to be renamed.

    DuckDB picks the new names, so they are those that it gives the user's own table.
    """
    given = rows.column_names
    if spoilt := [name for name in given if "\0" in name]:
        raise SourceError(f'The column name "{excerpt(spoilt[0])}" holds a NUL. Rename the column.')
    names = database.register(view, rows).table(view).columns
    if names != given:
        database.register(view, rows.rename_columns(names))
    return renaming_notes(given, names)


def renaming_notes(given: Sequence[str], names: Sequence[str]) -> list[str]:
    """A note on the columns that got another name, if any did."""
    changes = [
        f'"{excerpt(old)}" to "{excerpt(new)}"'
        for old, new in zip(given, names, strict=False)
        if old != new
    ]
    shown = ", ".join(changes[:5]) + (f" and {len(changes) - 5:,} more" * (len(changes) > 5))
    return [f"Renamed {shown}: each column needs a name of its own."] if changes else []


def source_types(database: duckdb.DuckDBPyConnection) -> dict[str, DuckDBPyType]:
    relation = database.table("source")
    return dict(zip(relation.columns, relation.types, strict=True))


def enum_levels(types: dict[str, DuckDBPyType]) -> dict[str, list[object] | None]:
    """SQL sorts an ENUM in the order in which its values were declared."""
    return {
        column: cast("list[object] | None", column_type.children[0][1])
        for column, column_type in types.items()
        if column_type.id == "enum"
    }


def ordered_levels(chunks: Iterable[pa.DictionaryArray]) -> list[object] | None:
    """The levels of an ordered categorical, unless its chunks disagree on them."""
    dictionaries = [chunk.dictionary for chunk in chunks]
    if dictionaries and all(other.equals(dictionaries[0]) for other in dictionaries[1:]):
        return list(dictionaries[0].drop_null().to_pylist())
    return None


def time_zones(names: Iterable[str], schema: pa.Schema) -> dict[str, str]:
    """The zone of each timestamp column that has one, as AT TIME ZONE spells it."""
    return {
        # Of the spellings of an offset, DuckDB refuses +05:30 and reads UTC+05:30 as five hours.
        name: re.sub(r"^(?=[+-])", "GMT", column_type.tz)
        for name, column_type in zip(names, schema.types, strict=False)
        if pa.types.is_timestamp(column_type) and column_type.tz
    }
