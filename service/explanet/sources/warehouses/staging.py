"""From rows as they arrive to a typed snapshot.

Some types are known only after the last row, such as the scale of a NUMERIC. So rows first go into
a staging file in plain types, and DuckDB converts that file. Neither step holds them all.
"""

import errno
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.model.sql import identifier
from explanet.model.table import Table
from explanet.sources.parquet import parquet_sql, read_parquet
from explanet.sources.schema import enum_levels, register, source_types
from explanet.sources.snapshots import create_private, write_snapshot
from explanet.sources.wording import about_columns


class Typed(NamedTuple):
    """A column as SQL on the view `staged`, and what the user should know about it."""

    sql: str
    remark: str | None = None


Typing = Callable[[duckdb.DuckDBPyConnection], Typed]


@dataclass(frozen=True)
class Staged:
    """What a reader knows about the rows that it has written to the staging file."""

    label: str
    names: list[str]
    typings: list[Typing]
    stamp: str | None = None


def known(sql: str, remark: str | None = None) -> Typing:
    """The typing of a column whose values have no say in it."""
    return lambda _: Typed(sql, remark)


def exact_numbers(field: str) -> Typing:
    """The typing of decimal numerals: a DECIMAL if one holds them all."""

    def typing(database: duckdb.DuckDBPyConnection) -> Typed:
        [(whole, scale, is_finite)] = database.execute(
            f"SELECT coalesce(max(length(ltrim(split_part({field}, '.', 1), '-0'))), 0), "
            f"coalesce(max(length(split_part({field}, '.', 2))), 0), "
            f"count(*) FILTER ({field} IN ('NaN', 'Infinity', '-Infinity')) = 0 FROM staged"
        ).fetchall()
        if is_finite and whole + scale <= 38:
            return Typed(f"CAST({field} AS DECIMAL({18 if whole + scale <= 18 else 38}, {scale}))")
        beyond = "more than 38 digits" if is_finite else "NaN or infinity"
        return Typed(f"CAST({field} AS DOUBLE)", f"read as DOUBLE, since no DECIMAL holds {beyond}")

    return typing


@contextmanager
def staging_file(snapshot: Path) -> Iterator[Path]:
    """Beside the snapshot, since the system's temporary folder may be held in memory."""
    file = snapshot.with_name(f"{snapshot.name}.staging")
    try:
        create_private(file)
        yield file
    finally:
        file.unlink(missing_ok=True)


def write_batches(file: Path, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    try:
        with (
            file.open("wb") as stream,
            pq.ParquetWriter(
                stream, schema, use_dictionary=False, write_statistics=False
            ) as writer,
        ):
            for batch in batches:
                writer.write_batch(batch)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SourceError(f"Cannot write the snapshot: {error.strerror}.") from None


def settle(
    database: duckdb.DuckDBPyConnection, staged: Staged, staging: Path, snapshot: Path, name: str
) -> Table:
    """Write the snapshot with each column in its own type, and open it."""
    database.execute(f"CREATE VIEW staged AS FROM {parquet_sql(staging)}")
    notes = register(database, "named", pa.table([[]] * len(staged.names), staged.names))
    columns = {
        column: typing(database)
        for column, typing in zip(database.table("named").columns, staged.typings, strict=True)
    }
    database.unregister("named")
    for remark in dict.fromkeys(typed.remark for typed in columns.values() if typed.remark):
        notes.append(about_columns([c for c in columns if columns[c].remark == remark], remark))

    # The names come last, so that none can hide a staged field.
    selected = ", ".join(typed.sql for typed in columns.values())
    names = ", ".join(map(identifier, columns))
    database.execute(f"CREATE VIEW source({names}) AS SELECT {selected} FROM staged")
    types = source_types(database)
    write_snapshot(Table(database, name, types, notes, enum_levels(types)), snapshot)
    database.execute("DROP VIEW source; DROP VIEW staged")
    # Nobody else writes the snapshot, so there is no file to watch.
    return replace(read_parquet(database, [snapshot], name, ReadOptions()), files={})
