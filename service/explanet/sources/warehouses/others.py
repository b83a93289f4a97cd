"""SQLite and every other database, through SQLAlchemy, which hands over Python values."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import sqlalchemy as sa

from explanet.model.reading import ReadOptions
from explanet.sources.addresses import Address
from explanet.sources.choosing import Listed, choose_table
from explanet.sources.connections import transaction
from explanet.sources.schema import check_width
from explanet.sources.warehouses.python_types import PythonColumn
from explanet.sources.warehouses.queries import LABEL, one_select
from explanet.sources.warehouses.staging import Staged, write_batches

BATCH_CELLS = 200_000


def stage_other(address: Address, options: ReadOptions, file: Path) -> Staged:
    with transaction(address, read_only=True) as connection:
        backend = connection.dialect.name
        streaming = {"stream_results": True, "no_parameters": True}
        if options.query is None:
            table = choose_table(_tables(connection, options.table), options.table, address.name)
            label, everything = table.label, _select_all(table)
            result = connection.execute(everything, execution_options=streaming)
        else:
            label, query = LABEL, one_select(options.query, backend)
            result = connection.exec_driver_sql(query, execution_options=streaming)
        names = list(result.keys())
        check_width(len(names), address.name)
        columns = [PythonColumn(f"c{place}", backend == "sqlite") for place in range(len(names))]
        schema = pa.schema((column.field, pa.string()) for column in columns)

        def batches() -> Iterator[pa.RecordBatch]:
            for rows in result.partitions(BATCH_CELLS // len(names)):
                by_column = zip(columns, zip(*rows, strict=True), strict=True)
                yield pa.record_batch([c.as_text(values) for c, values in by_column], schema)

        write_batches(file, schema, batches())
    return Staged(label, names, [column.typing for column in columns])


def _tables(connection: sa.Connection, wanted: str | None) -> list[Listed]:
    """Those of the default schema, and of the schema that `wanted` names. A warehouse has many."""
    inspector = sa.inspect(connection)
    default = inspector.default_schema_name or ""
    named = [
        schema
        for schema in (inspector.get_schema_names() if wanted and "." in wanted else ())
        if schema != default and str(wanted).lower().startswith(f"{schema.lower()}.")
    ]
    return [
        Listed(schema or default, name, schema is None)
        for schema in (None, *named)
        for name in sorted({*inspector.get_table_names(schema), *inspector.get_view_names(schema)})
    ]


def _select_all(table: Listed) -> sa.Executable:
    """With `*`, values arrive as they are stored, whatever type a SQLite column claims."""
    schema = None if table.is_visible else table.schema
    return sa.select(sa.text("*")).select_from(sa.table(table.name, schema=schema))
