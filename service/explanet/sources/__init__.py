"""Any source to one typed relation, and its fingerprint."""

import os
from typing import Any

from explanet.model.reading import ReadOptions
from explanet.model.table import Table, new_database

Source = Any


def open_table(source: Source, options: ReadOptions) -> Table:
    database = new_database()
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        reader = "read_parquet(?)" if name.endswith(".parquet") else "read_csv(?, sample_size=-1)"
        database.execute(f"CREATE TABLE source AS FROM {reader}", [name])
    else:
        import pyarrow as pa

        name = "the DataFrame"
        database.register("source", pa.table(source))
    relation = database.sql("FROM source")
    return Table(database, name, dict(zip(relation.columns, relation.types, strict=True)))


def fingerprint(table: Table) -> str:
    return str(table.database.execute("SELECT count(*), sum(hash(t)) FROM source t").fetchall())
