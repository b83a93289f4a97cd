"""JSON Lines files: one object to a line, and one column for each key."""

import json
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
from pydantic_core import from_json

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.decoding import read_text
from explanet.sources.schema import check_width
from explanet.sources.text_columns import store, type_columns
from explanet.sources.wording import about_columns, excerpt

_OWN_TYPES = ({bool}, {int}, {float}, {int, float}, {list}, {dict})


def read_json_lines(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    records = [record for file in files for record in _records(file, options.encoding)]
    keys = dict.fromkeys(chain.from_iterable(records))
    check_width(len(keys), name)
    columns, quoted = [], []
    for key in keys:
        values = [record.get(key) for record in records]
        kinds = set(map(type, values)) - {type(None)}
        columns.append(_column(values, kinds))
        quoted.append(str in kinds)
    cells = pa.table(columns, names=[key.strip() for key in keys])
    rows, notes = type_columns(database, cells, options)
    if unquoted := [
        field.name
        for field, had_quotes in zip(rows.schema, quoted, strict=True)
        if had_quotes and field.type != pa.large_string() and not pa.types.is_temporal(field.type)
    ]:
        notes.append(about_columns(unquoted, "values in quotes read as if they had none"))
    return store(database, rows, name, notes)


def _records(file: Path, encoding: str | None) -> list[dict[str, Any]]:
    records = []
    for number, line in enumerate(read_text(file, encoding).split("\n"), start=1):
        if not line or line.isspace():
            continue
        try:
            record = from_json(line)
        except ValueError:
            record = None
        if not isinstance(record, dict):
            raise SourceError(
                f"Line {number:,} of {file} is not a whole JSON object: {excerpt(line)} "
                "(JSON Lines has one object on each line, and nothing around them)."
            )
        records.append(record)
    return records


def _column(values: list[Any], kinds: set[type]) -> pa.Array:
    """The values with their JSON type if Arrow holds them exactly, else as text to be typed."""
    if kinds in _OWN_TYPES:
        try:
            return pa.array(values, from_pandas=True)  # which makes NaN a missing value
        except (pa.ArrowException, OverflowError):
            pass
    if kinds != {str}:
        values = [v if v is None or isinstance(v, str) else json.dumps(v) for v in values]
    return pc.utf8_trim_whitespace(pa.array(values, pa.large_string()))
