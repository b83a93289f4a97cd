"""DuckDB files and relations. Their rows are copied, so that the user's database is soon free."""

from pathlib import Path

import duckdb

from explanet.model.errors import SourceError, first_line
from explanet.model.reading import ReadOptions
from explanet.model.sql import identifier, literal
from explanet.model.table import Table
from explanet.sources.choosing import Listed, check_choice, choose_table
from explanet.sources.schema import check_width, enum_levels, register, renaming_notes, source_types

_SPOILT_BY_ARROW = ("bignum", "bit", "time with time zone", "uhugeint")
_TABLES_SQL = """
    SELECT table_schema, table_name FROM information_schema.tables
    WHERE table_catalog = current_database() ORDER BY ALL
"""


def read_database(
    database: duckdb.DuckDBPyConnection, files: list[Path], name: str, options: ReadOptions
) -> Table:
    if len(files) > 1:
        raise SourceError(f"{name} matches {len(files)} DuckDB files. Name one of them.")
    check_choice(options)
    catalog = _attach(database, files[0], name)
    database.execute(f"USE {catalog}")
    if options.query is None:
        rows = f"FROM {_table_sql(database, name, options.table)}"
    else:
        rows = _checked_query(database, name, options.query)
    given = database.sql(rows).columns
    check_width(len(given), name)
    database.execute(f"CREATE TABLE memory.main.source AS {rows}")
    database.execute(f"USE memory; DETACH {catalog}")
    return _copied(database, name, renaming_notes(given, database.table("source").columns))


def read_relation(
    database: duckdb.DuckDBPyConnection, relation: duckdb.DuckDBPyRelation, name: str
) -> Table:
    check_width(len(relation.columns), name)
    # A projection is run afresh, even if the user has fetched some of the relation's rows.
    carried = ", ".join(
        f"#{position}::VARCHAR" if column_type.id in _SPOILT_BY_ARROW else f"#{position}"
        for position, column_type in enumerate(relation.types, start=1)
    )
    rows = relation.project(carried).to_arrow_table().rename_columns(relation.columns)
    notes = register(database, "carried", rows)
    # Arrow carries ENUM, UUID, HUGEINT and others as the nearest type that it has.
    columns = ", ".join(
        f"CAST({column} AS {column_type}) AS {column}"
        for column, column_type in zip(
            map(identifier, database.table("carried").columns), relation.types, strict=True
        )
    )
    database.execute(f"CREATE TABLE source AS SELECT {columns} FROM carried")
    database.unregister("carried")
    return _copied(database, name, notes)


def _attach(database: duckdb.DuckDBPyConnection, file: Path, name: str) -> str:
    """Attach the file under its usual name, which its views and the user's query may use."""
    try:
        database.execute(f"ATTACH {literal(str(file.absolute()))} (TYPE duckdb, READ_ONLY)")
    except duckdb.Error as error:
        if isinstance(error, duckdb.ResourceInUseException) or "set lock" in str(error):
            raise SourceError(
                f"{name} is open in another DuckDB connection. Close that, or from Python pass "
                'connection.table("NAME") as the source.'
            ) from error
        raise
    [(catalog,)] = database.execute(
        "SELECT database_name FROM duckdb_databases() WHERE path IS NOT NULL"
    ).fetchall()
    return identifier(catalog)


def _table_sql(database: duckdb.DuckDBPyConnection, name: str, wanted: str | None) -> str:
    found = database.execute(_TABLES_SQL).fetchall()
    tables = [Listed(schema, table, schema == "main") for schema, table in found]
    chosen = choose_table(tables, wanted, name)
    return f"{identifier(chosen.schema)}.{identifier(chosen.name)}"


def _checked_query(database: duckdb.DuckDBPyConnection, name: str, query: str) -> str:
    try:
        statements = database.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise SourceError("--query must be one SELECT statement.")
        database.sql(statements[0].query)
    except duckdb.Error as error:
        raise SourceError(f"--query does not run on {name}: {first_line(error)}") from error
    return statements[0].query


def _copied(database: duckdb.DuckDBPyConnection, name: str, notes: list[str]) -> Table:
    types = source_types(database)
    return Table(database, name, types, notes, enum_levels(types))
