"""Columns of Python values. They are staged as text, since the next value may have a new type."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import field as dataclass_field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import duckdb
import pyarrow as pa

from explanet.sources.warehouses.staging import Typed, exact_numbers

# The first that fits counts: a bool is an int, and a datetime is a date.
_TYPES: dict[type, str] = {
    bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", Decimal: "DECIMAL", str: "VARCHAR",
    datetime: "TIMESTAMP", date: "DATE", time: "TIME", timedelta: "INTERVAL", UUID: "UUID",
    bytes: "BLOB", bytearray: "BLOB", memoryview: "BLOB", dict: "VARIANT", list: "VARIANT",
}  # fmt: skip
_ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}

_DAY, _CLOCK = r"\d{4}-\d\d-\d\d", r"[ T]\d\d:\d\d(:\d\d(\.\d+)?)?"
_ISO_MOMENTS = {
    "DATE": _DAY,
    "TIMESTAMP": rf"{_DAY}({_CLOCK})?",
    "TIMESTAMPTZ": rf"{_DAY}{_CLOCK}(Z|[+-]\d\d:\d\d)",
}


@dataclass
class PythonColumn:
    """A staged field, and the SQL types of the values that it has seen."""

    field: str
    dates_are_text: bool
    seen: set[str] = dataclass_field(default_factory=set)

    def as_text(self, values: Sequence[object]) -> pa.Array:
        classes = set(map(type, values)) - {type(None)}
        if len(classes) == 1 and (only := classes.pop()) in _ARROW_TYPES:
            try:
                texts = pa.array(values, _ARROW_TYPES[only]).cast(pa.string())
            except OverflowError:
                pass
            else:
                self.seen.add(_TYPES[only])
                return texts
        return pa.array([None if v is None else self._spelt(v) for v in values], pa.string())

    def typing(self, database: duckdb.DuckDBPyConnection) -> Typed:
        field, seen = self.field, self.seen
        if "DECIMAL" in seen and seen <= {"DECIMAL", "BIGINT"}:
            return exact_numbers(field)(database)
        if "DOUBLE" in seen and seen <= {"DOUBLE", "DECIMAL", "BIGINT"}:
            return Typed(f"CAST({field} AS DOUBLE)")
        if len(seen) > 1:
            kinds = " and ".join(sorted(seen))
            return Typed(field, f"read as text, being a mix of {kinds}; a --query can cast them")
        if seen == {"VARCHAR"} and self.dates_are_text:
            return Typed(f"CAST({field} AS {self._moment_type(database)})")
        if seen == {"BLOB"}:
            return Typed(f"unhex({field})")
        if seen == {"VARIANT"}:
            return Typed(f"CAST(CAST({field} AS JSON) AS VARIANT)")
        return Typed(f"CAST({field} AS {min(seen, default='VARCHAR')})")

    def _spelt(self, value: object) -> str:
        sql_type = next((name for cls, name in _TYPES.items() if isinstance(value, cls)), "VARCHAR")
        text = str(value)
        match value:
            case int() if not -(2**63) <= value < 2**63:
                sql_type = "DECIMAL"
            case float():
                text = pa.scalar(value).cast(pa.string()).as_py()  # As in a batch of floats alone.
            case Decimal():
                text = format(value, "f")
            case datetime() | time() if value.tzinfo:
                sql_type += "TZ"
            case timedelta():
                text = (
                    f"{value.days} days {value.seconds} seconds {value.microseconds} microseconds"
                )
            case bytes() | bytearray() | memoryview():
                text = value.hex()
            case dict() | list():
                text = json.dumps(value, default=str)
        self.seen.add(sql_type)
        return text

    def _moment_type(self, database: duckdb.DuckDBPyConnection) -> str:
        """SQLite keeps dates as ISO text. A column of nothing else is a column of dates."""
        for sql_type, pattern in _ISO_MOMENTS.items():
            misfit = (
                f"SELECT 1 FROM staged WHERE {self.field} IS NOT NULL AND (TRY_CAST({self.field} "
                f"AS {sql_type}) IS NULL OR NOT regexp_full_match({self.field}, ?)) LIMIT 1"
            )
            if not database.execute(misfit, [pattern]).fetchall():
                return sql_type
        return "VARCHAR"
