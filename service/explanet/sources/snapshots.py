"""Snapshots: Parquet files that give back a Table with the same types, levels and notes."""

import base64
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import duckdb
import pyarrow as pa
from duckdb.sqltypes import VARCHAR, DuckDBPyType

from explanet.model.sql import identifier, literal
from explanet.model.table import Table

_KEY = "explanet"
# A whole row group is held in memory.
_GROUP_ROWS, _GROUP_CELLS = 122_880, 5_000_000
# Parquet would round these, or refuse some of their values.
_STORED_AS_TEXT = ("bignum", "bit", "hugeint", "interval", "time with time zone", "uhugeint")


@dataclass(frozen=True)
class Record:
    """What a Table knows and Parquet does not. It is kept in the file's metadata."""

    name: str
    types: dict[str, str]
    notes: list[str]
    categories: dict[str, list[object] | None]
    time_zones: dict[str, str]

    @classmethod
    def of(cls, table: Table) -> Self:
        types = {column: str(column_type) for column, column_type in table.types.items()}
        return cls(table.name, types, table.notes, table.categories, table.time_zones)

    @classmethod
    def found_in(cls, metadata: dict[bytes, bytes] | None) -> Self | None:
        if not metadata or _KEY.encode() not in metadata:
            return None
        record = cls(**json.loads(metadata[_KEY.encode()]))
        levels = {column: _unpacked(packed) for column, packed in record.categories.items()}
        return replace(record, categories=levels)

    def to_json(self) -> str:
        levels = {column: _packed(levels) for column, levels in self.categories.items()}
        return json.dumps(vars(self) | {"categories": levels})

    def columns_sql(self, database: duckdb.DuckDBPyConnection) -> str:
        """The columns in their own types. Those are parsed, since a file may hold any text."""
        return _cast_sql({name: database.sqltype(text) for name, text in self.types.items()})


def write_snapshot(table: Table, file: Path) -> None:
    """Write the table into a file that only its owner can read."""
    stored = {column: _stored(column_type) for column, column_type in table.types.items()}
    try:
        create_private(file)
        # To keep the order, threads hold finished rows back, and may so hold most of the table.
        table.database.execute("SET threads = 1")
        table.database.execute(
            f"COPY (SELECT {_cast_sql(stored)} FROM source) TO {literal(str(file.absolute()))} "
            f"({', '.join(_copy_options(table))})"
        )
        table.database.execute("RESET threads")
        with file.open("rb+") as written:
            os.fsync(written.fileno())
    except BaseException:
        file.unlink(missing_ok=True)
        raise


def create_private(file: Path) -> None:
    file.unlink(missing_ok=True)
    file.touch(mode=0o600)


def _copy_options(table: Table) -> Iterator[str]:
    yield "FORMAT parquet, USE_TMP_FILE false"
    yield f"ROW_GROUP_SIZE {min(_GROUP_ROWS, _GROUP_CELLS // len(table.types))}"
    yield f"KV_METADATA {{{_KEY}: {literal(Record.of(table).to_json())}}}"
    # Left to itself, DuckDB makes a column of every key in the documents, which can take gigabytes.
    documents = [column for column, kind in table.types.items() if kind.id == "variant"]
    if whole := ", ".join(f"{identifier(column)}: 'VARCHAR'" for column in documents):
        yield f"SHREDDING {{{whole}}}"


def _cast_sql(types: dict[str, DuckDBPyType]) -> str:
    return ", ".join(
        f"CAST({identifier(column)} AS {column_type}) AS {identifier(column)}"
        for column, column_type in types.items()
    )


def _stored(column_type: DuckDBPyType) -> DuckDBPyType:
    """A type that Parquet holds and that casts back without loss."""
    if column_type.id in _STORED_AS_TEXT:
        return VARCHAR
    if column_type.id not in ("list", "array", "map", "struct"):
        return column_type
    children = {
        name: _stored(child)
        for name, child in column_type.children
        if isinstance(child, DuckDBPyType)
    }
    if column_type.id == "struct":
        # Parquet has no struct without fields.
        return duckdb.struct_type(children) if children else VARCHAR
    if column_type.id == "map":
        return duckdb.map_type(children["key"], children["value"])
    return duckdb.list_type(children["child"])


def _packed(levels: list[object] | None) -> str | None:
    """Levels may be dates or decimals, which Arrow keeps and JSON would not."""
    if levels is None:
        return None
    batch, sink = pa.record_batch({"levels": levels}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema) as stream:
        stream.write(batch)
    return base64.b64encode(sink.getvalue()).decode()


def _unpacked(packed: Any) -> list[object] | None:
    if packed is None:
        return None
    return list(pa.ipc.open_stream(base64.b64decode(packed)).read_all()[0].to_pylist())
