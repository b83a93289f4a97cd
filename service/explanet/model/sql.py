"""SQL text: quoting that DuckDB and PostgreSQL both read, and the fixed queries in `sql/`."""

import math
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache

from explanet.model.paths import shipped

Value = bool | int | float | Decimal | str | date | datetime | time

# Up to here a decimal literal converts to a double exactly as Python converts it.
_EXACT_DIGITS = 15


def identifier(name: str) -> str:
    """A quoted name.

    >>> print(identifier('a b"c'))
    "a b""c"
    """
    return '"' + name.replace('"', '""') + '"'


def literal(value: Value) -> str:
    """A constant that reads back as exactly this value, whatever the session's settings.

    >>> [literal(value) for value in ("O'Hare", 80.0, 0.1 + 0.2, date(2024, 1, 5))]
    ["'O''Hare'", '80', '0.30000000000000004e0', "DATE '2024-01-05'"]
    """
    match value:
        case bool():
            return "TRUE" if value else "FALSE"
        case int():
            return str(value)
        case float():
            return _float_literal(value)
        case Decimal():
            return format(value, "f")
        case str():
            quoted = "'" + value.replace("'", "''") + "'"
            # SQL text ends at a NUL character, so that one has to be computed.
            return "(" + quoted.replace("\0", "' || chr(0) || '") + ")" if "\0" in value else quoted
        case datetime() if value.tzinfo:
            return f"TIMESTAMPTZ '{value.astimezone(UTC).isoformat(' ')}'"
        case datetime():
            return f"TIMESTAMP '{value.isoformat(' ')}'"
        case date():
            return f"DATE '{value.isoformat()}'"
        case time():
            return f"TIME '{value.isoformat()}'"


def _float_literal(value: float) -> str:
    if math.isnan(value):
        return "'NaN'"
    if math.isinf(value):
        return "'Infinity'" if value > 0 else "'-Infinity'"
    text = repr(value + 0.0).removesuffix(".0")
    too_long = sum(character.isdigit() for character in text) > _EXACT_DIGITS
    return f"{text}e0" if too_long and "e" not in text else text


@cache
def query(name: str) -> str:
    """The text of `sql/NAME.sql`."""
    return (shipped("sql") / f"{name}.sql").read_text(encoding="utf-8")
