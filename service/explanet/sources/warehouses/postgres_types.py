"""How each PostgreSQL type travels to DuckDB, so that a predicate means the same in both."""

from typing import NamedTuple

from explanet.model.sql import literal
from explanet.sources.warehouses.staging import Typing, exact_numbers, known


class ColumnType(NamedTuple):
    """A column's type below its domains; for an array, that of its elements."""

    name: str
    is_array: bool
    labels: list[str]
    """The values of an enum, in their order."""
    is_deterministic: bool
    """False if the column's collation takes different texts for equal."""


class Transfer(NamedTuple):
    fields: dict[str, str]
    """What PostgreSQL sends for the column, by the name under which it is staged."""
    typing: Typing


_NATIVE = ("bool", "int2", "int4", "int8", "float4", "float8", "bytea")
_MOMENTS = {"date": "DATE", "timestamp": "TIMESTAMP", "timestamptz": "TIMESTAMPTZ"}
_PARSED = {"uuid": "UUID", "time": "TIME", "timetz": "TIMETZ", "oid": "BIGINT"}
# For these, `column = 'text'` holds in PostgreSQL exactly where the column's text is that.
_TEXTS = (
    "text", "varchar", "bpchar", "char", "name", "citext", "ltree", "bit", "varbit",
    "inet", "cidr", "macaddr", "macaddr8", "int4range", "int8range", "daterange", "tsrange",
)  # fmt: skip


def transfer(column: str, kind: ColumnType) -> Transfer:
    if kind.is_array:
        return _array(column, kind)
    as_text = {column: f"{column}::text"}
    if kind.labels:
        return Transfer(as_text, known(f"CAST({column} AS {_enum_sql(kind.labels)})"))
    if kind.name in _NATIVE:
        return Transfer({column: f"{column}::{kind.name}"}, known(column))
    if kind.name in _PARSED:
        return Transfer(as_text, known(f"CAST({column} AS {_PARSED[kind.name]})"))
    if kind.name in _MOMENTS:
        return _moment(column, kind.name)
    if kind.name in _TEXTS:
        return _text(column, kind)
    match kind.name:
        case "numeric":
            return Transfer(as_text, exact_numbers(column))
        case "money":
            remark = "of type money, which PostgreSQL compares with a number only after ::numeric"
            number = exact_numbers(column)
            return Transfer(
                {column: f"{column}::numeric::text"},
                lambda database: number(database)._replace(remark=remark),
            )
        case "interval":
            return Transfer(as_text, known(f"CAST(replace({column}, '+', '') AS INTERVAL)"))
    # JSON, XML, points and the like have no `=`, or one that their text does not follow. As a
    # VARIANT they keep their values, and the search makes no condition on them.
    document = f"{column}::text" if kind.name in ("json", "jsonb") else f"to_json({column})::text"
    return Transfer({column: document}, known(f"CAST(CAST({column} AS JSON) AS VARIANT)"))


def _moment(column: str, name: str) -> Transfer:
    """ADBC overflows on infinity, so that comes in a field of its own."""
    fields = {
        column: f"CASE WHEN isfinite({column}) THEN {column}::{name} END",
        f"{column}_infinite": f"CASE WHEN NOT isfinite({column}) THEN {column}::text END",
    }
    return Transfer(fields, known(f"coalesce({column}, {column}_infinite::{_MOMENTS[name]})"))


def _text(column: str, kind: ColumnType) -> Transfer:
    if kind.is_deterministic and kind.name != "citext":
        return Transfer({column: f"{column}::text"}, known(column))
    first_spelling = f'min({column}::text COLLATE "C") OVER (PARTITION BY {column})'
    remark = "spellings that PostgreSQL takes for equal, such as a and A, were read as one"
    return Transfer({column: first_spelling}, known(column, remark))


def _array(column: str, kind: ColumnType) -> Transfer:
    if kind.name in _NATIVE:
        return Transfer({column: f"{column}::{kind.name}[]"}, known(column))
    element = (_PARSED | _MOMENTS | {"numeric": "DOUBLE"}).get(kind.name, "VARCHAR")
    element = _enum_sql(kind.labels) if kind.labels else element
    return Transfer({column: f"{column}::text[]"}, known(f"TRY_CAST({column} AS {element}[])"))


def _enum_sql(labels: list[str]) -> str:
    return f"ENUM({', '.join(map(literal, labels))})"
