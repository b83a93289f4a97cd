"""PostgreSQL, through ADBC, which hands over Arrow batches."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from explanet.model.reading import ReadOptions
from explanet.model.sql import identifier, query
from explanet.sources.addresses import Address
from explanet.sources.choosing import Listed, choose_table
from explanet.sources.connections import LOCK_SECONDS, fetch, postgres_cursor
from explanet.sources.fingerprints import digest
from explanet.sources.schema import check_width
from explanet.sources.warehouses.postgres_types import ColumnType, transfer
from explanet.sources.warehouses.queries import LABEL, one_select
from explanet.sources.warehouses.staging import Staged, write_batches

if TYPE_CHECKING:
    from adbc_driver_manager.dbapi import Cursor

_HASH_SQL = "hashtextextended(ROW(source.*)::text, 0)"
_SETTINGS = {
    # Values are hashed as text, which must show every digit, and some are sent as text.
    "extra_float_digits": 3,
    "DateStyle": "ISO",
    "IntervalStyle": "postgres",
    # A scan would otherwise start wherever another one happens to be.
    "synchronize_seqscans": "off",
    "lock_timeout": LOCK_SECONDS * 1000,
}


@dataclass(frozen=True)
class _Rows:
    label: str
    sql: str
    """A FROM item called `source`, with the columns `c0`, `c1` and so on."""
    names: list[str]
    types: list[ColumnType]

    def stamp(self, count: int, hashes: int) -> str:
        return digest((self.names, self.types, count, hashes))


def stamp_postgres(address: Address, options: ReadOptions) -> str:
    with _reading(address, options) as (cursor, rows):
        [(count, hashes)] = fetch(
            cursor, f"SELECT count(*), coalesce(sum({_HASH_SQL}), 0)::text FROM {rows.sql}"
        )
    return rows.stamp(count, int(hashes))


def stage_postgres(address: Address, options: ReadOptions, file: Path) -> Staged:
    """Each row brings its hash, so the stamp is that of these rows even if a query is random."""
    count = hashes = 0

    def without_hashes(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
        nonlocal count, hashes
        for batch in reader:
            count += batch.num_rows
            hashes += int(pc.sum(batch[0].cast(pa.decimal128(38)), min_count=0).as_py())
            yield batch.remove_column(0)

    with _reading(address, options) as (cursor, rows):
        transfers = [transfer(f"c{place}", kind) for place, kind in enumerate(rows.types)]
        fields = [f"{sql} AS {field}" for each in transfers for field, sql in each.fields.items()]
        cursor.execute(f"SELECT {_HASH_SQL}, {', '.join(fields)} FROM {rows.sql}")
        with cursor.fetch_record_batch() as reader:
            write_batches(file, reader.schema.remove(0), without_hashes(reader))
        # A connection that was cut between two rows must not pass for the end of the table.
        cursor.execute("COMMIT")
    typings = [each.typing for each in transfers]
    return Staged(rows.label, rows.names, typings, rows.stamp(count, hashes))


@contextmanager
def _reading(address: Address, options: ReadOptions) -> Iterator[tuple["Cursor", _Rows]]:
    with postgres_cursor(address) as cursor:
        cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        for setting, value in _SETTINGS.items():
            cursor.execute(f"SET LOCAL {setting} = {value}")
        yield cursor, _described(cursor, options, address.name)


def _described(cursor: "Cursor", options: ReadOptions, name: str) -> _Rows:
    if options.query is None:
        tables = [Listed(*row) for row in fetch(cursor, query("postgres_tables"))]
        table = choose_table(tables, options.table, name)
        label, relation = table.label, f"{identifier(table.schema)}.{identifier(table.name)}"
    else:
        label, relation = LABEL, f"({one_select(options.query, 'postgresql')})"
    names = cursor.adbc_execute_schema(f"SELECT * FROM {relation} AS source").names
    check_width(len(names), name)
    columns = [f"c{place}" for place in range(len(names))]
    rows = f"{relation} AS source({', '.join(columns)})"

    def for_each(expression: str) -> str:
        return ", ".join(expression.format(column) for column in columns)

    asked = query("postgres_types").format(
        rows=rows,
        types=for_each("pg_typeof({})"),
        collations=for_each("pg_collation_for({}::text)"),
    )
    return _Rows(label, rows, names, [ColumnType(*row) for row in fetch(cursor, asked)])
