"""Publishing to SQLite and every other database, through SQLAlchemy."""

from typing import Any

import sqlalchemy as sa
from sqlalchemy.schema import CreateSchema

from explanet.sources.addresses import Address
from explanet.sources.connections import transaction
from explanet.workspace.publishing.contents import PUBLISHED, Relation
from explanet.workspace.publishing.ownership import Owner

# In these a schema is a file, a whole database or a user, so tables get a prefix instead.
_WITHOUT_SCHEMAS = ("sqlite", "mysql", "mariadb", "oracle")
_TYPES: dict[str, type[sa.types.TypeEngine[Any]]] = {
    "BOOLEAN": sa.Boolean,
    "INTEGER": sa.Integer,
    "BIGINT": sa.BigInteger,
    "FLOAT": sa.Double,
    "DOUBLE": sa.Double,
    "TIMESTAMP": sa.DateTime,
}


def check(address: Address, schema: str, owner: Owner) -> None:
    with transaction(address, read_only=False) as connection:
        _Place(connection, schema, owner).claim(address)


def publish(relations: list[Relation], address: Address, schema: str, owner: Owner) -> None:
    with transaction(address, read_only=False) as connection:
        place = _Place(connection, schema, owner)
        existing = place.claim(address)
        if place.schema and not place.has_schema():
            connection.execute(CreateSchema(place.schema))
        # Some databases commit at each change of structure, so all of those come first.
        tables = [place.prepare(relation, relation.name in existing) for relation in relations]
        for table, relation in zip(tables, relations, strict=True):
            connection.execute(table.delete())
            for batch in relation.rows(lists_as_json=True):
                connection.execute(table.insert(), batch.to_pylist())
        connection.commit()


class _Place:
    """Where one analysis keeps its tables: a schema, or names with a prefix."""

    def __init__(self, connection: sa.Connection, name: str, owner: Owner) -> None:
        has_schemas = connection.dialect.name not in _WITHOUT_SCHEMAS
        self.schema = name if has_schemas else None
        self._prefix = "" if has_schemas else f"{name}_"
        self._connection, self._owner = connection, owner
        self._inspector = sa.inspect(connection)

    def has_schema(self) -> bool:
        return self.schema is None or self._inspector.has_schema(self.schema)

    def claim(self, address: Address) -> list[str]:
        """Those of the published tables that exist. They have to be ours."""
        existing = [
            name
            for name in (PUBLISHED if self.has_schema() else ())
            if self._inspector.has_table(self._prefix + name, self.schema)
        ]
        tables = [self._prefix + name for name in existing]
        self._owner.check({table: self._label(table) for table in tables}, address.name)
        return existing

    def prepare(self, relation: Relation, exists: bool) -> sa.Table:
        """The table, created or given the columns that it lacks."""
        columns = [
            sa.Column(name, _TYPES.get(kind, sa.Text), comment=comment)
            for name, kind, comment in relation.columns
        ]
        table = sa.Table(
            self._prefix + relation.name,
            sa.MetaData(schema=self.schema),
            *columns,
            comment=self._owner.marked(relation.comment),
        )
        if exists:
            self._add_columns(table)
            return table
        if not self._connection.dialect.supports_comments:
            mark = f"{self._owner.mark}_{relation.name}"
            table.append_constraint(sa.CheckConstraint("1 = 1", name=mark))
        table.create(self._connection)
        return table

    def _add_columns(self, table: sa.Table) -> None:
        from alembic.migration import MigrationContext
        from alembic.operations import Operations

        present = {each["name"] for each in self._inspector.get_columns(table.name, self.schema)}
        operations = Operations(MigrationContext.configure(self._connection))
        for column in table.columns:
            if column.name not in present:
                added = sa.Column(column.name, column.type, comment=column.comment)
                operations.add_column(table.name, added, schema=self.schema)

    def _label(self, table: str) -> str:
        """The table's comment or, in a database without comments, its constraints' names."""
        if self._connection.dialect.supports_comments:
            return self._inspector.get_table_comment(table, self.schema)["text"] or ""
        try:
            constraints = self._inspector.get_check_constraints(table, self.schema)
        except sa.exc.NoSuchTableError:  # Its name differs in case from ours.
            return ""
        return " ".join(str(constraint["name"]) for constraint in constraints)
