"""DuckDB's column types, sorted into the few kinds that are treated differently."""

import re
from typing import Literal

from duckdb.sqltypes import DuckDBPyType

Kind = Literal["boolean", "integer", "float", "decimal", "text", "date", "timestamp", "time"]

_INTEGERS = ("tinyint", "smallint", "integer", "bigint", "hugeint")
ZONED = ("timestamp with time zone", "timestamptz_ns")
TIMESTAMPS = ("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns", *ZONED)
_KINDS: dict[str, Kind] = {
    "boolean": "boolean",
    **{sign + name: "integer" for name in _INTEGERS for sign in ("", "u")},
    **dict.fromkeys(("float", "double"), "float"),
    "decimal": "decimal",
    **dict.fromkeys(("varchar", "enum", "uuid"), "text"),
    "date": "date",
    **dict.fromkeys(TIMESTAMPS, "timestamp"),
    "time": "time",
}

NUMBERS: tuple[Kind, ...] = ("integer", "float", "decimal")
MOMENTS: tuple[Kind, ...] = ("date", "timestamp", "time")


# The name ends in one of these words: `store_id`, `PassengerId`, `zip`.
_CODE_NAME = re.compile(
    r"(?i:(^|[\W_])(id|key|code|zip|zipcode|postcode|sku|uuid|unnamed: 0)$)|[a-z](Id|ID|Key|Code)$"
)


def is_named_like_codes(column: str) -> bool:
    return bool(_CODE_NAME.search(column))


def kind_of(column_type: DuckDBPyType) -> Kind | None:
    """None for lists, structs, blobs and whatever else no condition can test."""
    return _KINDS.get(column_type.id)


def has_time_zone(column_type: DuckDBPyType) -> bool:
    return column_type.id in ZONED
