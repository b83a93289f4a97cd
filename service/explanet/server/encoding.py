"""A table on the wire: JSON for anyone, or Arrow, which keeps every type."""

import json
from typing import Any

import pyarrow as pa
from pydantic_core import to_json

from explanet.model.errors import ResultError, first_line


def as_json(value: object) -> bytes:
    return to_json(value, inf_nan_mode="null", bytes_mode="base64", fallback=str)


def encoded(table: pa.Table, facts: dict[str, Any], as_arrow: bool) -> bytes:
    """The facts stand beside the rows in JSON, and in the schema's metadata in Arrow."""
    if as_arrow:
        sink, table = (
            pa.BufferOutputStream(),
            table.replace_schema_metadata({"explanet": json.dumps(facts)}),
        )
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return bytes(sink.getvalue())
    try:
        rows = list(zip(*(column.to_pylist() for column in table.columns), strict=True))
        return as_json(facts | {"columns": table.column_names, "rows": rows})
    except (OverflowError, ValueError, pa.ArrowException) as error:
        raise ResultError(
            f"The answer has no JSON form ({first_line(error)}). Cast it to VARCHAR."
        ) from None
