"""Tables and queries behind a SQLAlchemy URL: read once into Parquet, then read from there."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

import duckdb

from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.sources.addresses import Address, resolve
from explanet.sources.choosing import check_choice
from explanet.sources.connections import is_postgres, reporting
from explanet.sources.warehouses.others import stage_other
from explanet.sources.warehouses.postgres import stage_postgres, stamp_postgres
from explanet.sources.warehouses.staging import settle, staging_file


def read_warehouse(
    database: duckdb.DuckDBPyConnection,
    address: Address,
    options: ReadOptions,
    snapshot: Path | None,
) -> Table:
    check_choice(options)
    [(private_folder,)] = database.execute("SELECT current_setting('temp_directory')").fetchall()
    file = snapshot or Path(private_folder, "snapshot.parquet")
    stage = stage_postgres if is_postgres(address) else stage_other
    with staging_file(file) as staging:
        with reporting(address, SourceError, "Cannot read"):
            staged = stage(address, options, staging)
        name = f"{staged.label} in {address.name}"
        table = settle(database, staged, staging, file, name)
    return replace(table, stamp=staged.stamp if snapshot else None)


def read_sqlite_file(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    if len(files) > 1:
        raise SourceError(f"{name} matches {len(files)} SQLite files. Name one of them.")
    address = Address(name, f"sqlite:///{quote(str(files[0].absolute()))}")
    return read_warehouse(database, address, options, None)


def stamp_warehouse(url: str, options: ReadOptions) -> str | None:
    check_choice(options)
    address = resolve(url, SourceError)
    if not is_postgres(address):
        return None
    with reporting(address, SourceError, "Cannot read"):
        return stamp_postgres(address, options)
