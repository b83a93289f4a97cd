"""Dates and times written as text. DuckDB parses them; this decides in which format."""

import re
from collections.abc import Iterator

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.errors import SourceError, first_line
from explanet.model.sql import literal
from explanet.sources.readings import Reading, count_matches, matches, only
from explanet.sources.wording import excerpt

_ISO_DAY = r"\d{4}-\d\d-\d\d"
_ISO_CLOCK = r"[T ]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_ISO = f"{_ISO_DAY}({_ISO_CLOCK})?"
_ISO_WITH_ZONE = rf"{_ISO_DAY}{_ISO_CLOCK} ?(Z|UTC|[-+]\d\d(:?\d\d)?)"
_TIME = r"\d\d:\d\d|\d\d?:\d\d:\d\d(\.\d+)?"
_STARTS_LIKE_DATE = (
    r"(\d{1,4}[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d|[A-Za-z]{3,9} \d\d?,? \d{4}|\d\d?:\d\d).*"
)

_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_ORDERS = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d/%m/%y", "%m/%d/%y", "%y/%m/%d")
_FORMATS = (
    *(order.replace("/", mark) for mark in "/-." for order in _ORDERS),
    *(f"%d{mark}%{month}{mark}%{year}" for mark in " -/" for month in "bB" for year in "Yy"),
    *(f"%{month} %d{comma} %Y" for month in "bB" for comma in (",", "")),
)
# DuckDB's %Y also takes the 26 of 01/02/26, as a year of the first century.
_FIELDS = {
    "Y": r"\d{4}",
    "y": r"\d\d",
    "m": r"\d\d?",
    "d": r"\d\d?",
    "b": r"[A-Za-z]{3}",
    "B": r"[A-Za-z]+",
}


def read_dates(database: duckdb.DuckDBPyConnection, name: str, texts: pa.Array) -> Reading | None:
    """The dates or times, in the one format that fits the most texts."""
    if 2 * count_matches(texts, _STARTS_LIKE_DATE) < len(texts):
        return None
    readings = dict(_readings(database, texts))
    fewest_misfits = min((values.null_count for values in readings.values()), default=len(texts))
    if fewest_misfits == len(texts):
        return None
    best, *rivals = (key for key, values in readings.items() if values.null_count == fewest_misfits)
    for rival in rivals if not fewest_misfits else ():
        if differing := texts.filter(pc.not_equal(readings[best], readings[rival])):
            raise SourceError(
                f'"{differing[0]}" in column "{excerpt(name)}" can be read as more than one date, '
                f"and the rest of the column does not show which. Pass --date-format '{best}' or "
                f"--date-format '{rival}'."
            )
    century = ("years of two digits read as 1969 to 2068",) if "%y" in best else ()
    return Reading(_days_if_whole(readings[best]), century)


def read_formatted(
    database: duckdb.DuckDBPyConnection, texts: pa.Array, date_format: str
) -> Reading | None:
    """The dates in the user's format, with or without a time after it, if any text fits."""
    if "%Y" in date_format:
        texts = only(texts, r".*\d{4}.*")
    has_clock = re.search(r"%-?[HIMSXTc]", date_format)
    try:
        values = _parse(database, texts, date_format, ("",) if has_clock else _CLOCKS)
    except duckdb.Error as error:
        raise SourceError(f"--date-format is not valid: {first_line(error)}") from error
    return Reading(_days_if_whole(values)) if values.null_count < len(values) else None


def _readings(
    database: duckdb.DuckDBPyConnection, texts: pa.Array
) -> Iterator[tuple[str, pa.Array]]:
    """Each format whose shape some of the texts have, and the values that it gives."""
    casts = {"TIMESTAMP": _ISO, "TIMESTAMPTZ": _ISO_WITH_ZONE, "TIME": _TIME}
    for sql_type, shape in casts.items():
        if fitting := count_matches(texts, shape):
            unspaced = pc.replace_substring_regex(only(texts, shape), r" ([-+Z])", r"\1")
            yield sql_type, _evaluate(database, unspaced, f"TRY_CAST(text AS {sql_type})")
            if fitting == len(texts):
                return
    for date_format in _FORMATS:
        shape = re.sub("%(.)", lambda field: _FIELDS[field[1]], date_format.replace(".", r"\."))
        if "." in date_format and "%y" in date_format:
            shape = shape.replace("?", "")  # 1.2.10 is a version
        if (fits := matches(texts, f"{shape}( .*)?")).true_count:
            yield date_format, _parse(database, pc.if_else(fits, texts, None), date_format, _CLOCKS)


def _parse(
    database: duckdb.DuckDBPyConnection, texts: pa.Array, day: str, clocks: tuple[str, ...]
) -> pa.Array:
    formats = ", ".join(literal(day + clock) for clock in clocks)
    return _evaluate(database, texts, f"try_strptime(text, [{formats}])")


def _evaluate(database: duckdb.DuckDBPyConnection, texts: pa.Array, expression: str) -> pa.Array:
    relation = database.from_arrow(pa.table({"text": texts}))
    return relation.project(expression).to_arrow_table()[0].combine_chunks()


def _days_if_whole(values: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(values.type) and not values.type.tz:
        days = values.cast(pa.date32())
        if days.cast(values.type).equals(values):
            return days
    return values
