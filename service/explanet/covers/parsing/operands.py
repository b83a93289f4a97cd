"""From SQL constants to operands that mean the same once they are written out again."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

import duckdb
from duckdb.sqltypes import DuckDBPyType
from sqlglot import exp

from explanet.covers.parsing.syntax import to_sql
from explanet.model.sql import Value, literal
from explanet.model.types import TIMESTAMPS, ZONED

_SIGNED = {"tinyint", "smallint", "integer", "bigint", "hugeint"}
_INTEGERS = _SIGNED | {f"u{kind}" for kind in _SIGNED}
FLOATS = {"float", "double"}

# The type in which each other kind of column hands its values to Python.
_FETCHED_AS = {
    **dict.fromkeys(_INTEGERS, "HUGEINT"),
    **dict.fromkeys(FLOATS, "DOUBLE"),
    **dict.fromkeys(TIMESTAMPS, "TIMESTAMP"),
    **dict.fromkeys(("varchar", "enum", "uuid"), "VARCHAR"),
    **{kind: kind for kind in ("boolean", "date", "time")},
}

# DPipe and Chr are how `literal` spells a NUL character.
_CONSTANT_NODES = (
    exp.Literal, exp.RawString, exp.ByteString, exp.Boolean, exp.Neg, exp.Paren,
    exp.Cast, exp.DataType, exp.DataTypeParam, exp.DPipe, exp.Chr,
)  # fmt: skip

_NUMBER = re.compile(r"-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_DECIMAL_DIGITS = 38


def read_operands(
    nodes: Sequence[exp.Expr], column_type: DuckDBPyType, database: duckdb.DuckDBPyConnection
) -> tuple[Value, ...] | None:
    """The values that DuckDB compares such a column with, or None if operands cannot hold them."""
    if not nodes or not all(isinstance(n, _CONSTANT_NODES) for node in nodes for n in node.walk()):
        return None
    kind = column_type.id
    if kind in ("varchar", "enum") and all(node.is_string for node in nodes):
        return tuple(node.name for node in nodes)
    if kind == "enum" and any(node.find(exp.Cast) for node in nodes):
        return None  # Text is ordered by the alphabet, but two enums by their levels.
    if kind == "boolean" and all(isinstance(node, exp.Boolean) for node in nodes):
        return tuple(node.this for node in nodes)
    constants = [to_sql(node) for node in nodes]
    written = _as_written(constants, kind)
    if written and (kind not in FLOATS or list(map(literal, written)) == constants):
        return written
    try:
        return _as_converted(constants, written, column_type, database)
    except duckdb.Error:
        return None


def _as_written(constants: list[str], kind: str) -> tuple[Value, ...] | None:
    """Numbers at face value, in the Python type of the column as far as they fit it."""
    if not all(_NUMBER.fullmatch(text) for text in constants):
        return None
    if kind in FLOATS:
        return tuple(map(float, constants))
    if not all(_is_exact(text, kind) for text in constants):
        return None
    numbers = tuple(Decimal(float(text) if "e" in text.lower() else text) for text in constants)
    if kind in _INTEGERS:
        return tuple(int(number) if number == int(number) else number for number in numbers)
    return numbers if kind == "decimal" else None


def _is_exact(number: str, kind: str) -> bool:
    """Whether nothing is rounded. An exponent, or too many digits, makes a number a double."""
    if "e" in number.lower():
        return kind in _INTEGERS and float(number).is_integer() and abs(float(number)) < 2**53
    return sum(character.isdigit() for character in number) <= _DECIMAL_DIGITS


def _as_converted(
    constants: list[str],
    written: tuple[Value, ...] | None,
    column_type: DuckDBPyType,
    database: duckdb.DuckDBPyConnection,
) -> tuple[Value, ...] | None:
    """Let DuckDB convert the constants, and keep the outcome if it finds nothing lost."""
    kind = column_type.id
    fetched_as = str(column_type) if kind == "decimal" else _FETCHED_AS.get(kind)
    if fetched_as is None:
        return None

    def compared(texts: Sequence[str]) -> str:
        # A list gives its items a common type, as a comparison does.
        return f"[NULL::{'VARCHAR' if kind == 'enum' else column_type}, {', '.join(texts)}][2:]"

    def ask(sql: str) -> Any:
        return database.execute(f"SELECT {sql}").fetchall()[0][0]

    if kind not in FLOATS and ask(f"typeof({compared(constants)})") in ("FLOAT[]", "DOUBLE[]"):
        return None  # The column would be rounded, too.
    converted = tuple(
        value.replace(tzinfo=UTC) if kind in ZONED and isinstance(value, datetime) else value
        for value in ask(f"{compared(constants)}::{fetched_as}[]")
    )
    # Dates outside Python's range come back as text.
    if any(isinstance(value, str) != (fetched_as == "VARCHAR") for value in converted):
        return None
    for values in (written, converted):
        if values and ask(f"{compared(list(map(literal, values)))} = {compared(constants)}"):
            return values
    return None
