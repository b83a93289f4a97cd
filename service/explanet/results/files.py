"""Result files: written whole or not at all, and never over a file of another kind."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from explanet.model.errors import ResultError, first_line, listing
from explanet.model.paths import PathLike, resolved, sync
from explanet.model.sql import literal, query
from explanet.model.table import new_database
from explanet.results.schema import describe_views, empty_result, format_version, upgrade

# Older DuckDB clients open only files in their own storage format.
_STORAGE_VERSION = "v1.4.0"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` once it is complete and on disk."""
    final = resolved(path)
    try:
        with TemporaryDirectory(prefix=".explanet-", dir=final.parent) as folder:
            draft = Path(folder) / "draft"
            yield draft
            sync(draft)
            if final.exists():
                shutil.copymode(final, draft)
            draft.replace(final)
        sync(final.parent)
    except OSError as error:
        raise ResultError(f"Cannot write {path}: {error.strerror or error}.") from None
    except duckdb.Error as error:
        raise ResultError(f"Cannot write {path}: {first_line(error)}") from None


def write_result(database: duckdb.DuckDBPyConnection, path: PathLike) -> None:
    check_replaceable(path)
    describe_views(database)
    with replacing(path) as draft:
        database.execute(
            f"ATTACH {literal(str(draft))} AS draft (STORAGE_VERSION '{_STORAGE_VERSION}')"
        )
        try:
            database.execute("COPY FROM DATABASE memory TO draft; CHECKPOINT draft")
        finally:
            database.execute("DETACH draft")


def read_result(path: PathLike) -> duckdb.DuckDBPyConnection:
    """A copy in memory. An attached file would stay locked against the user's own clients."""
    with _attached(path) as database:
        database.execute("COPY FROM DATABASE stored TO memory")
        upgrade(database)
    return database


def read_tables(path: PathLike, *names: str) -> dict[str, pa.Table]:
    """Some tables of a result file, as they are stored."""
    with _attached(path) as database:
        return {name: database.sql(f"FROM stored.{name}").to_arrow_table() for name in names}


def check_replaceable(path: PathLike) -> None:
    """Refuse a place where saving would fail, or would destroy anything but a result."""
    final = resolved(path)
    if not final.parent.is_dir():
        raise ResultError(f"Cannot write {path}: its folder does not exist.")
    if Path(f"{final}.wal").exists():
        raise ResultError(f"Will not replace {path}: {final.name}.wal holds unsaved changes to it.")
    if not final.exists() or (final.is_file() and not final.stat().st_size):
        return
    try:
        with _attached(path) as database:
            additions = _object_names(database, "stored") - _object_names(empty_result(), "memory")
    except ResultError as error:
        raise ResultError(f"Will not replace {path}. {error}") from None
    if additions:
        raise ResultError(
            f"Will not replace {path}: it also holds {listing(sorted(additions))}, "
            "which explanet did not make."
        )


def _object_names(database: duckdb.DuckDBPyConnection, catalog: str) -> set[str]:
    return {name for (name,) in database.execute(query("object_names"), [catalog]).fetchall()}


@contextmanager
def _attached(path: PathLike) -> Iterator[duckdb.DuckDBPyConnection]:
    """A new database with the result at `path` attached as `stored`."""
    file = resolved(path)
    if not file.is_file():
        raise ResultError(f"{path} is not a file.")
    database = new_database()
    try:
        database.execute(f"ATTACH {literal(str(file))} AS stored (TYPE duckdb, READ_ONLY)")
        [(version,)] = database.execute(
            "SELECT max(version) FROM stored.explanet_format"
        ).fetchall()
    except duckdb.Error as error:
        database.close()
        if isinstance(error, duckdb.CatalogException) or "not a valid DuckDB" in str(error):
            raise ResultError(f"{path} is not an explanet result.") from None
        raise ResultError(f"Cannot open {path}: {first_line(error)}") from None
    try:
        if version > format_version():
            raise ResultError(
                f"{path} has format version {version}, and this explanet reads up to "
                f"{format_version()}. Upgrade explanet to open it."
            )
        yield database
    except duckdb.Error as error:
        raise ResultError(f"Cannot read {path}: {first_line(error)}") from None
    finally:
        database.execute("DETACH stored")
