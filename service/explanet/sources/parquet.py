"""Parquet files: copied if small, else read in place."""

import glob
import re
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from explanet.model.errors import SourceError, first_line
from explanet.model.reading import ReadOptions
from explanet.model.sql import literal
from explanet.model.table import ParquetScan, Table, file_states
from explanet.sources.schema import (
    check_width,
    ordered_levels,
    renaming_notes,
    source_types,
    time_zones,
)
from explanet.sources.snapshots import Record

# A copy is quicker to scan, and is safe from changes to the files.
MOST_CELLS_TO_COPY = 10_000_000
_MOST_BYTES_TO_COPY = 80_000_000
# What pandas calls the row labels of a frame that was filtered or sorted.
_UNNAMED_INDEX = r"__index_level_\d+__"


def read_parquet(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    states = file_states(file.absolute() for file in files)
    stored, footers = zip(*map(_schema_and_footer, files), strict=True)
    schemas = [_without_index(each) for each in stored]
    schema = schemas[0]
    check_width(len(schema), name)
    row_groups = [list(map(each.row_group, range(each.num_row_groups))) for each in footers]
    groups = [[group.num_rows for group in own] for own in row_groups]
    count = sum(map(sum, groups))
    size = sum(group.total_byte_size for own in row_groups for group in own)
    is_small = count * len(schema) <= MOST_CELLS_TO_COPY and size <= _MOST_BYTES_TO_COPY
    kind, watched, row_bytes = (
        ("TABLE", {}, 0) if is_small else ("VIEW", states, size // (count or 1))
    )
    record = Record.found_in(footers[0].metadata) if len(files) == 1 else None
    if record and list(record.types) == schema.names:
        rows = f"SELECT {record.columns_sql(database)} FROM {parquet_sql(files[0])}"
        database.execute(f"CREATE {kind} source AS {rows}")
        declared = (record.notes, record.categories, record.time_zones)
        return Table(
            database,
            record.name,
            source_types(database),
            *declared,
            watched,
            row_bytes=row_bytes,
            scan=ParquetScan(rows, groups, states),
        )

    # DuckDB would cast every part to the types of the first, and so round fractions.
    unlike = [file for file, other in zip(files, schemas, strict=True) if not other.equals(schema)]
    paths = ", ".join(literal(glob.escape(str(file.absolute()))) for file in files)
    by_name = literal(not all(each.equals(stored[0]) for each in stored))
    columns = f"COLUMNS(lambda name: NOT regexp_full_match(name, {literal(_UNNAMED_INDEX)}))"
    # A folder named like `a=b` gives a column, but must not overwrite one that the files have.
    folder_keys = {part.partition("=")[0] for part in files[0].absolute().parts if "=" in part}
    is_shadowed = {key.lower() for key in folder_keys} & {each.lower() for each in schema.names}
    settings = f"union_by_name = {by_name}" + ", hive_partitioning = false" * bool(is_shadowed)
    rows = f"SELECT {columns} FROM read_parquet([{paths}], {settings})"
    database.execute(f"CREATE {kind} source AS {rows}")

    types = source_types(database)
    check_width(len(types), name)
    notes = renaming_notes(schema.names, list(types))
    if unlike:
        notes.append(
            f"The columns of {unlike[0]} differ from those of {files[0]}. "
            "They were matched by name, and given types that hold the values of all parts."
        )
    # Arrow forgets that a column of numbers was categorical, but pandas keeps its own record.
    recorded = (schema.pandas_metadata or {}).get("columns", ())
    categorical = {entry["name"] for entry in recorded if entry["pandas_type"] == "categorical"}
    categories = {
        column: None if unlike else _levels(files, field)
        for column, field in zip(types, schema, strict=False)
        if pa.types.is_dictionary(field.type) or field.name in categorical
    }
    return Table(
        database,
        name,
        types,
        notes,
        categories,
        time_zones(types, schema),
        watched,
        row_bytes=row_bytes,
        scan=ParquetScan(rows, groups, states),
    )


def parquet_sql(file: Path) -> str:
    """A scan of one of our own files. A folder named like `a=b` adds no column to it."""
    return f"read_parquet({literal(glob.escape(str(file.absolute())))}, hive_partitioning = false)"


def _schema_and_footer(file: Path) -> tuple[pa.Schema, pq.FileMetaData]:
    try:
        with file.open("rb") as stream:
            opened = pq.ParquetFile(stream)
            return opened.schema_arrow, opened.metadata
    except pa.ArrowInvalid as error:
        raise SourceError(f"{file} is not a whole Parquet file: {first_line(error)}") from error


def _without_index(schema: pa.Schema) -> pa.Schema:
    kept = [field for field in schema if not re.fullmatch(_UNNAMED_INDEX, field.name)]
    return pa.schema(kept, schema.metadata)


def _levels(files: list[Path], field: pa.Field) -> list[object] | None:
    if not (pa.types.is_dictionary(field.type) and field.type.ordered):
        return None
    chunks = []
    for file in files:
        with file.open("rb") as stream:
            chunks += pq.ParquetFile(stream).read([field.name])[0].chunks
    return ordered_levels(chunks)
