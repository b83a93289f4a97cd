"""A result's tables and views: made empty, or brought up from an earlier format."""

from pathlib import Path

import duckdb
import pyarrow as pa

from explanet.model.paths import shipped
from explanet.model.sql import identifier, query
from explanet.model.table import new_database


def format_version() -> int:
    return max(_upgrades(), default=1)


def empty_result() -> duckdb.DuckDBPyConnection:
    database = new_database()
    views = query("result_views").format(removals=query("removals"))
    mark = f"INSERT INTO explanet_format VALUES ({format_version()})"
    database.execute(f"BEGIN; {query('result_tables')} {views} {mark}; COMMIT")
    return database


def upgrade(database: duckdb.DuckDBPyConnection) -> None:
    [(stored,)] = database.execute("SELECT max(version) FROM explanet_format").fetchall()
    for version, script in sorted(_upgrades().items()):
        if version > stored:
            database.execute(script.read_text(encoding="utf-8"))
            database.execute("UPDATE explanet_format SET version = ?", [version]).fetchall()


def describe_views(database: duckdb.DuckDBPyConnection) -> None:
    """A view's column gets the comment of the column that it passes on."""
    for (statement,) in database.execute(query("inherited_comments")).fetchall():
        database.execute(statement)


def insert(database: duckdb.DuckDBPyConnection, name: str, rows: pa.Table) -> None:
    """Append rows, matching columns by name."""
    if len(rows):
        database.register("new_rows", rows)
        database.execute(f"INSERT INTO {identifier(name)} BY NAME FROM new_rows").fetchall()
        database.unregister("new_rows")


def _upgrades() -> dict[int, Path]:
    return {int(file.name[:4]): file for file in shipped("migrations").glob("results/*.sql")}
