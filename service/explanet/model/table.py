"""A source once it has been read: one typed relation in a private DuckDB database."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeVar

import duckdb
from duckdb.sqltypes import DuckDBPyType

from explanet.model.errors import ColumnError, PredicateError, SourceError, did_you_mean, first_line
from explanet.model.options import size_in_bytes

if TYPE_CHECKING:
    import pyarrow as pa

Outcome = TypeVar("Outcome")
FileStates = dict[Path, tuple[int, int] | None]

# DuckDB turns a list of five values or more into a join, which shuffles the rows.
KEEP_ROW_ORDER = "SET disabled_optimizers = 'in_clause'"

PYTHON_BYTES = 500_000_000
"""What the libraries and the rows under way take."""
_DATABASE_SHARE = 0.3
_BYTES_PER_THREAD = 125_000_000


def new_database() -> duckdb.DuckDBPyConnection:
    """An in-memory database that answers alike on every machine and downloads nothing."""
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "python_enable_replacements": False}
    )
    database.execute(f"SET GLOBAL TimeZone = 'UTC'; {KEEP_ROW_ORDER}")
    hide_progress_bar(database)
    return database


def hide_progress_bar(database: duckdb.DuckDBPyConnection) -> None:
    # In a notebook without ipywidgets there is no bar, and DuckDB refuses to turn it off.
    with suppress(duckdb.InvalidInputException):
        database.execute("SET enable_progress_bar = false")


@cache
def machine_memory() -> int:
    """What DuckDB would allow itself: four fifths of the machine's or the container's."""
    with duckdb.connect() as database:
        [(size,)] = database.execute("SELECT current_setting('memory_limit')").fetchall()
    return size_in_bytes(size)


def limit_memory(database: duckdb.DuckDBPyConnection, memory_bytes: int) -> None:
    # The system caches files anyway, and without that counting against this process.
    database.execute("SET enable_external_file_cache = false")
    if memory_bytes < machine_memory():
        own = int(_DATABASE_SHARE * (memory_bytes - PYTHON_BYTES))
        threads = f"least(current_setting('threads'), {max(own // _BYTES_PER_THREAD, 2)})"
        database.execute(f"SET memory_limit = '{own}B'; SET threads = {threads}")


def file_states(files: Iterable[Path]) -> FileStates:
    """Each file's size and time of change, or None if it is gone."""
    found = {file: file.stat() if file.exists() else None for file in files}
    return {file: state and (state.st_size, state.st_mtime_ns) for file, state in found.items()}


class ParquetScan(NamedTuple):
    """How others can read a table from its files."""

    sql: str
    row_groups: list[list[int]]
    """For each file, the number of rows in each of its row groups."""
    files: FileStates


class Cluster(Protocol):
    def map(
        self, table: "Table", work: Callable[["Table"], Outcome], step: str | None
    ) -> Iterator[Outcome]: ...


@dataclass(frozen=True)
class Table:
    """The table or view `source` in `database`. Every scan gives its rows in the same order."""

    database: duckdb.DuckDBPyConnection
    name: str
    """What messages and results call the source. It holds no secret."""
    types: dict[str, DuckDBPyType]
    notes: list[str] = field(default_factory=list)
    """What the reader left out or decided."""
    categories: dict[str, list[object] | None] = field(default_factory=dict)
    """Columns that the source declares categorical, with the levels in order if they have one."""
    time_zones: dict[str, str] = field(default_factory=dict)
    """The zone that the source declares for a TIMESTAMPTZ column."""

    files: FileStates = field(default_factory=dict)
    """The `file_states` of files that are read in place, from when they were opened."""
    stamp: str | None = None
    """The `sources.stamp` of exactly these rows, if a snapshot of them was asked for."""

    texts: dict[str, "pa.ChunkedArray"] = field(default_factory=dict)
    """A frame's text columns by their SQL. Reading them here spares a trip through DuckDB."""

    row_bytes: int = 0
    """About how large a row is, where it is read from a file in place."""
    scan: ParquetScan | None = None
    cluster: Cluster | None = None
    memory_bytes: int = field(default_factory=machine_memory)
    """What the work on these rows may take."""

    def by_part(
        self, work: Callable[["Table"], Outcome], step: str | None = None
    ) -> Iterator[Outcome]:
        """`work` of each worker's part. Without a cluster, the whole table is the only part."""
        with self.scanning():
            yield from self.cluster.map(self, work, step) if self.cluster else [work(self)]

    def answers(self, sql: str) -> list[tuple[Any, ...]]:
        """The rows of a query on each part, for the caller to add up."""
        return [row for part in self.by_part(partial(_answer, sql)) for row in part]

    @contextmanager
    def scanning(self) -> Iterator[None]:
        """Guard a pass over the rows. A user's expression, such as a cast, may fail on a value."""
        self._check_files()
        try:
            yield
        except SourceError:  # From a worker.
            self._check_files()
            raise
        except (duckdb.Error, OSError) as error:
            self._check_files()
            if isinstance(error, duckdb.OutOfMemoryException):
                raise MemoryError(first_line(error)) from None
            kind = PredicateError if isinstance(error, duckdb.DataError) else SourceError
            raise kind(f"A query on {self.name} failed: {first_line(error)}") from None
        self._check_files()

    def _check_files(self) -> None:
        if file_states(self.files) != self.files:
            raise SourceError(f"{self.name} has changed since it was opened. Run explain again.")

    def column(self, name: str) -> str:
        """The column's own spelling. As in SQL, case does not matter."""
        if name in self.types:
            return name
        for column in self.types:
            if column.lower() == name.lower():
                return column
        raise ColumnError(f'{self.name} has no column "{name}". {did_you_mean(name, self.types)}')

    def columns(self, names: Iterable[str]) -> set[str]:
        """`a,b` is two columns, unless a column has that very name."""
        parts = (
            [name] if name in self.types or "," not in name else map(str.strip, name.split(","))
            for name in names
        )
        return {self.column(part) for own in parts for part in own}


def _answer(sql: str, part: Table) -> list[tuple[Any, ...]]:
    with part.scanning():
        return part.database.execute(sql).fetchall()
