"""Hand a source to its reader, and turn whatever goes wrong into one line."""

import os
import shutil
import tempfile
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeAlias

import duckdb
import pyarrow as pa

from explanet.model.errors import LimitError, SourceError, first_line
from explanet.model.options import ResourceOptions, size_in_bytes
from explanet.model.reading import ReadOptions, flag
from explanet.model.table import Table, limit_memory, machine_memory, new_database
from explanet.sources.addresses import is_database_url, refuse_address, resolve
from explanet.sources.databases import read_relation
from explanet.sources.formats import find_files
from explanet.sources.frames import frame_name, read_frame
from explanet.sources.snapshots import write_snapshot
from explanet.sources.stamps import stamp_files


class ArrowStream(Protocol):
    """A table that Arrow can read, as those of pandas, Polars and PyArrow are."""

    def __arrow_c_stream__(self) -> object: ...


Source: TypeAlias = str | os.PathLike[str] | duckdb.DuckDBPyRelation | ArrowStream


def open_table(source: Source, options: ReadOptions, snapshot: Path | None = None) -> Table:
    """The source as the table or view `source` in a database of its own.

    With `snapshot`, the Table has a `stamp`, and its rows are also written to that Parquet file,
    which opens as the same Table. Only files that are read in place (`Table.files`) get none.
    The Table may itself read the snapshot, so leave that where it is while the Table is in use.
    """
    if isinstance(source, str | os.PathLike):
        source = name = os.fsdecode(source)
        if is_database_url(source):
            name = resolve(source, SourceError).name
        else:
            refuse_address(source)
    else:
        name = "the relation" if isinstance(source, duckdb.DuckDBPyRelation) else frame_name(source)
    resources = options if isinstance(options, ResourceOptions) else ResourceOptions()
    memory = size_in_bytes(resources.memory_limit) if resources.memory_limit else machine_memory()
    database = _private_database()
    try:
        limit_memory(database, memory)
        table = _read(database, source, name, options, snapshot, memory)
        if resources.cluster:
            table = _on_cluster(table, resources.cluster, snapshot)
        return replace(table, memory_bytes=memory)
    except BaseException as error:
        database.close()  # Lets go of an attached file, however long the traceback lives.
        if isinstance(error, MemoryError | duckdb.OutOfMemoryException):
            raise LimitError(
                f"{name} does not fit in memory. Save it as Parquet, which is read in place."
            ) from error
        if isinstance(error, duckdb.Error | pa.ArrowException | OSError | UnicodeError):
            raise SourceError(f"Cannot read {name}: {first_line(error)}") from error
        raise


def _read(
    database: duckdb.DuckDBPyConnection,
    source: Source,
    name: str,
    options: ReadOptions,
    snapshot: Path | None,
    memory_bytes: int,
) -> Table:
    stamp = None
    if isinstance(source, str) and is_database_url(source):
        from explanet.sources.warehouses import read_warehouse

        _check_options(options, ("table", "query"), f"{name}, which is a database")
        return read_warehouse(database, resolve(source, SourceError), options, snapshot)
    if isinstance(source, str):
        file_format, files = find_files(source)
        _check_options(options, file_format.options, f"{name}, which is {file_format.called}")
        file_format.check_room(files, name, memory_bytes)
        stamp = stamp_files(file_format, files) if snapshot else None
        table = file_format.read(database, files, name, options)
    elif isinstance(source, duckdb.DuckDBPyRelation):
        _check_options(options, (), name)
        table = read_relation(database, source, name)
    else:
        _check_options(options, (), name)
        table = read_frame(database, source, name)
    if snapshot and not table.files:
        write_snapshot(table, snapshot)
    return replace(table, stamp=stamp)


def _on_cluster(table: Table, address: str, snapshot: Path | None) -> Table:
    from explanet.sources.cluster import DaskCluster

    scan = table.scan or (snapshot and open_table(snapshot, ReadOptions()).scan)
    if not scan:
        raise SourceError(f"The workers of a cluster read Parquet files, and {table.name} is none.")
    return replace(table, cluster=DaskCluster.on(table, address, scan), files=scan.files)


def _check_options(options: ReadOptions, allowed: tuple[str, ...], source: str) -> None:
    for option, field in ReadOptions.model_fields.items():
        if option not in allowed and getattr(options, option) != field.default:
            raise SourceError(f"{flag(option)} does not apply to {source}. Leave it out.")


def _private_database() -> duckdb.DuckDBPyConnection:
    """A database that spills into a folder of its own, not into the working directory."""
    database = new_database()
    folder = tempfile.mkdtemp(prefix="explanet-")
    weakref.finalize(database, shutil.rmtree, folder, ignore_errors=True)
    database.execute("SET temp_directory = ?", [folder])
    return database
