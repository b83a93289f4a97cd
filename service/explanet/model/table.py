"""A source once it has been read: one typed relation in a private DuckDB database."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import duckdb
from duckdb.sqltypes import DuckDBPyType

from explanet.model.errors import ColumnError, PredicateError, did_you_mean, first_line


def new_database() -> duckdb.DuckDBPyConnection:
    """An in-memory database that answers alike on every machine and downloads nothing."""
    database = duckdb.connect(
        config={"autoinstall_known_extensions": False, "python_enable_replacements": False}
    )
    database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
    return database


@contextmanager
def running_predicates() -> Iterator[None]:
    """A user's expression can pass every check and still fail on a value, as a cast may."""
    try:
        yield
    except (duckdb.DataError, duckdb.InvalidInputException, OSError) as error:
        raise PredicateError(f"A condition fails on the data: {first_line(error)}") from None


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

    def column(self, name: str) -> str:
        """The column's own spelling. As in SQL, case does not matter."""
        if name in self.types:
            return name
        for column in self.types:
            if column.lower() == name.lower():
                return column
        raise ColumnError(f'{self.name} has no column "{name}". {did_you_mean(name, self.types)}')
