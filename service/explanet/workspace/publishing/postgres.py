"""Publishing to PostgreSQL, through ADBC.

Rows are deleted and copied in, which blocks no reader. Swapping tables would be quicker, but would
lose grants and views, and after TRUNCATE a reader with an older snapshot finds the table empty.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import sqlglot

from explanet.model.sql import identifier, literal, query
from explanet.sources.addresses import Address
from explanet.sources.connections import (
    LOCK_SECONDS,
    UnusableAddressError,
    fetch,
    postgres_cursor,
)
from explanet.sources.fingerprints import digest
from explanet.workspace.publishing.contents import PUBLISHED, Column, Relation
from explanet.workspace.publishing.ownership import Owner

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

# A change of columns waits for readers, and later readers queue behind it. So it gives up soon.
EXCLUSIVE_LOCK_SECONDS = 2
# As long as `edges` and several times as wide, so PostgreSQL computes it from the other tables.
_VIEW = "explanations"
_TYPES = {"DOUBLE": "float8", "FLOAT": "float4", "VARCHAR": "text"}
_TAKE_TURN_SQL = "SELECT pg_advisory_xact_lock(hashtextextended($1, 0))::text"


class _Existing(NamedTuple):
    comment: str
    columns: list[str]
    types: list[str]
    column_comments: list[str]


_ABSENT = _Existing("", [], [], [])


def check(address: Address, schema: str, owner: Owner) -> None:
    with postgres_cursor(address) as cursor:
        _begin(cursor)
        _claim(cursor, address, schema, owner)


def publish(relations: list[Relation], address: Address, schema: str, owner: Owner) -> None:
    with postgres_cursor(address) as cursor:
        _begin(cursor)
        fetch(cursor, _TAKE_TURN_SQL, f"explanet {schema}")
        existing = _claim(cursor, address, schema, owner)
        targets = [
            _Target(cursor, schema, owner, relation, existing.get(relation.name, _ABSENT))
            for relation in relations
        ]
        tables = [target for target in targets if target.relation.name != _VIEW]
        # A table that gains columns is locked until the commit, so those come last.
        for target in sorted(tables, key=lambda target: bool(target.new_columns)):
            target.write_table()
        for target in targets:
            if target.relation.name == _VIEW:
                target.write_view()
        cursor.execute("COMMIT")
        _vacuum(cursor, tables)


def _begin(cursor: "Cursor") -> None:
    cursor.execute("BEGIN ISOLATION LEVEL READ COMMITTED")
    cursor.execute(f"SET lock_timeout = {LOCK_SECONDS * 1000}")
    cursor.execute("SET standard_conforming_strings = on")
    cursor.execute("SET client_min_messages = error")


def _claim(cursor: "Cursor", address: Address, schema: str, owner: Owner) -> dict[str, _Existing]:
    """Create the schema if need be, and return our tables in it."""
    found = fetch(cursor, query("postgres_published"), schema)
    existing = {name: _Existing(*rest) for name, *rest in found if name in PUBLISHED}
    owner.check({f"{schema}.{name}": each.comment for name, each in existing.items()}, address.name)
    may_write = fetch(
        cursor,
        "SELECT has_schema_privilege(oid, 'CREATE') "
        "AND NOT current_setting('transaction_read_only')::bool "
        "FROM pg_namespace WHERE nspname = $1",
        schema,
    )
    if not may_write:
        cursor.execute(f"CREATE SCHEMA {identifier(schema)}")
    elif may_write != [(True,)]:
        raise UnusableAddressError(f'this user may not create tables in the schema "{schema}".')
    return existing


@dataclass(frozen=True)
class _Target:
    cursor: "Cursor"
    schema: str
    owner: Owner
    relation: Relation
    existing: _Existing

    @property
    def name(self) -> str:
        return f"{identifier(self.schema)}.{identifier(self.relation.name)}"

    @property
    def new_columns(self) -> list[Column]:
        return [each for each in self.relation.columns if each.name not in self.existing.columns]

    def write_table(self) -> None:
        declared = [f"{identifier(each.name)} {_type_sql(each)}" for each in self.new_columns]
        if self.existing is _ABSENT:
            self.cursor.execute(f"CREATE TABLE {self.name} ({', '.join(declared)})")
            # Where the database is replicated logically, DELETE is refused without this.
            self.cursor.execute(f"ALTER TABLE {self.name} REPLICA IDENTITY FULL")
        else:
            self.cursor.execute(f"DELETE FROM {self.name}")
            if declared:
                self._exclusively(f"ALTER TABLE {self.name} ADD {', ADD '.join(declared)}")
        with self.relation.rows() as rows:
            self.cursor.adbc_ingest(self.relation.name, rows, "append", db_schema_name=self.schema)
        self._describe("TABLE", self.owner.marked(self.relation.comment))

    def write_view(self) -> None:
        version = f"Definition {digest(self.relation.definition)[:8]}."
        if version not in self.existing.comment:
            # A view that is replaced has to keep its columns, in their order.
            kept = zip(self.existing.columns, self.existing.types, strict=True)
            values = {name: f"CAST(NULL AS {kind})" for name, kind in kept}
            for column in self.relation.columns:
                values[column.name] = f"CAST({identifier(column.name)} AS {_type_sql(column)})"
            selected = ", ".join(f"{value} AS {identifier(name)}" for name, value in values.items())
            body = sqlglot.parse_one(self.relation.definition, "duckdb").expression.sql("postgres")
            self.cursor.execute(f"SET LOCAL search_path = {identifier(self.schema)}")
            self._exclusively(
                f"CREATE OR REPLACE VIEW {self.name} AS SELECT {selected} FROM ({body}) AS computed"
            )
        self._describe("VIEW", f"{self.owner.marked(self.relation.comment)} {version}")

    def _exclusively(self, statement: str) -> None:
        self.cursor.execute(f"SET LOCAL lock_timeout = {int(EXCLUSIVE_LOCK_SECONDS * 1000)}")
        self.cursor.execute(statement)

    def _describe(self, kind: str, comment: str) -> None:
        if comment != self.existing.comment:
            self.cursor.execute(f"COMMENT ON {kind} {self.name} IS {literal(comment)}")
        present = dict(zip(self.existing.columns, self.existing.column_comments, strict=True))
        for name, _, text in self.relation.columns:
            if text != present.get(name, ""):
                column = f"{self.name}.{identifier(name)}"
                self.cursor.execute(f"COMMENT ON COLUMN {column} IS {literal(text)}")


def _type_sql(column: Column) -> str:
    item = column.type.removesuffix("[]")
    return _TYPES.get(item, item) + "[]" * column.is_list


def _vacuum(cursor: "Cursor", tables: list[_Target]) -> None:
    """Free the old rows' space for the next time: refreshes may come faster than autovacuum."""
    from adbc_driver_manager import Error

    names = ", ".join(table.name for table in tables)
    with suppress(Error):  # The result is published, whatever happens here.
        cursor.execute(f"VACUUM (ANALYZE, SKIP_LOCKED, TRUNCATE false) {names}")
