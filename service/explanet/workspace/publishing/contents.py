"""The tables and views of a result file that are published, with their comments and rows."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import duckdb
import pyarrow as pa

from explanet.model.errors import PublishError, first_line
from explanet.model.sql import identifier, literal, query
from explanet.model.table import new_database

PUBLISHED = (
    "runs", "subgroups", "conditions", "aliases", "edges", "drivers", "look_alikes",
    "history", "changes", "outlying_aspects", "contrast_subspaces", "explanations",
)  # fmt: skip
_BATCH_ROWS = 20_000


class Column(NamedTuple):
    name: str
    type: str
    """As DuckDB spells it."""
    comment: str

    @property
    def is_list(self) -> bool:
        return self.type.endswith("[]")


@dataclass(frozen=True)
class Relation:
    database: duckdb.DuckDBPyConnection
    name: str
    comment: str
    definition: str
    columns: list[Column]

    def rows(self, *, lists_as_json: bool = False) -> pa.RecordBatchReader:
        values = ", ".join(
            f"{_value_sql(column, lists_as_json)} AS {identifier(column.name)}"
            for column in self.columns
        )
        selected = self.database.sql(f"SELECT {values} FROM {identifier(self.name)}")
        return selected.to_arrow_reader(_BATCH_ROWS)


@contextmanager
def opened_result(file: Path) -> Iterator[list[Relation]]:
    with new_database() as database:
        try:
            path = literal(str(file.resolve()))
            database.execute(f"ATTACH {path} AS result (TYPE duckdb, READ_ONLY); USE result")
            database.execute("FROM explanet_format").fetchall()
            found = database.execute(query("published_relations"), [list(PUBLISHED)]).fetchall()
        except duckdb.Error as error:
            raise PublishError(f"Cannot read the result {file}: {first_line(error)}") from None
        yield [
            Relation(database, name, comment, definition, [Column(**each) for each in columns])
            for name, comment, definition, columns in found
        ]


def _value_sql(column: Column, lists_as_json: bool) -> str:
    """A level may hold a NUL, which PostgreSQL's text cannot."""
    value = identifier(column.name)
    if column.type == "VARCHAR":
        return f"replace({value}, chr(0), '\ufffd')"
    if column.type == "VARCHAR[]":
        value = f"[replace(item, chr(0), '\ufffd') FOR item IN {value}]"
    return f"CAST(to_json({value}) AS VARCHAR)" if column.is_list and lists_as_json else value
