"""The rows that a question is about: found by position or key, or given as new values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

from explanet.covers.selection import Selection
from explanet.model.errors import ColumnError, OptionError, counted
from explanet.model.row_options import RowOptions, Scalar
from explanet.model.sql import identifier, literal
from explanet.model.table import Table
from explanet.model.types import NUMBERS, kind_of


@dataclass(frozen=True)
class Subjects:
    everything: Selection
    positions: list[int] | None
    """None for a new row."""
    new_values: Mapping[str, Scalar | None]
    key_columns: Sequence[str]

    def evaluate(self, expressions: Sequence[str]) -> list[pa.ChunkedArray]:
        """Each expression for each of the rows."""
        if self.positions is not None:
            return [column.take(self.positions) for column in self.everything.fetch(expressions)]
        table = self.everything.table
        cells = ", ".join(
            f"{_cell(table, name, self.new_values.get(name))} AS {identifier(name)}"
            for name in table.types
        )
        with table.scanning():
            answers = table.database.sql(f"SELECT {', '.join(expressions)} FROM (SELECT {cells})")
            return list(answers.to_arrow_table().columns)

    @property
    def keys(self) -> list[str | None]:
        texts = [f"CAST({identifier(column)} AS VARCHAR)" for column in self.key_columns]
        keys: list[str | None] = self.evaluate(
            [f"concat_ws(', ', {', '.join(texts)})" if texts else "NULL::VARCHAR"]
        )[0].to_pylist()
        return keys


def find_rows(table: Table, options: RowOptions) -> Subjects:
    """Every row, if the options name none."""
    everything = Selection.everything(table)
    key_columns = [table.column(name) for name in options.key]
    if options.values:
        values = {table.column(name): value for name, value in options.values.items()}
        for column, value in values.items():
            _check_fits(table, column, value)
        return Subjects(everything, None, values, key_columns)
    if options.wanted_key:
        return Subjects(everything, [_position_of(everything, options.wanted_key)], {}, key_columns)
    if outside := [row for row in options.row or () if not 0 <= row < everything.rows]:
        raise OptionError(
            f"There is no row {outside[0]}: those of {table.name} run from 0 to "
            f"{everything.rows - 1:,}."
        )
    return Subjects(
        everything, list(dict.fromkeys(options.row or range(everything.rows))), {}, key_columns
    )


def _position_of(everything: Selection, key: Mapping[str, Scalar]) -> int:
    table, tests = everything.table, []
    for name, value in key.items():
        column = table.column(name)
        text = literal(str(value).removesuffix(".0") if isinstance(value, float) else str(value))
        # A cast to an integer would round, and so match another row.
        is_textual = kind_of(table.types[column]) in ("integer", "text", None)
        typed = f"{identifier(column)} = TRY_CAST({text} AS {table.types[column]})"
        tests.append(f"CAST({identifier(column)} AS VARCHAR) = {text}" if is_textual else typed)
    [matches] = everything.fetch([f"({' AND '.join(tests)}) IS TRUE"])
    positions = np.flatnonzero(matches.to_numpy())
    if len(positions) != 1:
        wanted = " and ".join(f"{name} = {value}" for name, value in key.items())
        raise OptionError(
            f"A key must pick one row, but {wanted} picks {counted(len(positions), 'row')}."
        )
    return int(positions[0])


def _cell(table: Table, column: str, value: Scalar | None) -> str:
    """A new number may have a fraction although the column has none."""
    kind = kind_of(table.types[column])
    column_type = (
        "DOUBLE" if kind in NUMBERS else "VARCHAR" if kind == "text" else table.types[column]
    )
    is_missing = value is None or value == "" or value != value
    return f"CAST({'NULL' if is_missing else literal(str(value))} AS {column_type})"


def _check_fits(table: Table, column: str, value: Scalar | None) -> None:
    try:
        table.database.execute(f"SELECT {_cell(table, column, value)}").fetchall()
    except duckdb.DataError:
        raise ColumnError(
            f'"{value}" is no value for "{column}", which is of type {table.types[column]}.'
        ) from None
