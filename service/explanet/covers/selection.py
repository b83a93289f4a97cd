"""Some rows of a table, and the ways to read them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from explanet.model.description import Description
from explanet.model.errors import SourceError
from explanet.model.table import Table

PARTITION_ROWS = 1 << 18


@dataclass(frozen=True, eq=False)
class Selection:
    table: Table
    predicate: str
    rows: int

    @classmethod
    def everything(cls, table: Table) -> "Selection":
        with table.scanning():
            [(rows,)] = table.database.execute("SELECT count(*) FROM source").fetchall()
        if not rows:
            raise SourceError(f"There are no rows in {table.name}.")
        return Selection(table, "TRUE", rows)

    def select_sql(self, expressions: Sequence[str]) -> str:
        named = ", ".join(f"{sql} AS c{index}" for index, sql in enumerate(expressions))
        # Filtering in a subquery keeps the names above from hiding a column of the source.
        return f"SELECT {named} FROM (FROM source WHERE {self.predicate})"

    def fetch(self, expressions: Sequence[str]) -> list[pa.ChunkedArray]:
        """Whole columns, always in the same order of rows."""
        with self.table.scanning():
            fetched = self.table.database.sql(self.select_sql(expressions)).to_arrow_table()
        return list(fetched.columns)

    def partitions(self, expressions: Sequence[str]) -> Iterator[list[pa.Array]]:
        """The same columns, a bounded number of rows at a time."""
        with self.table.scanning():
            running = self.table.database.sql(self.select_sql(expressions))
            with running.to_arrow_reader(PARTITION_ROWS) as batches:
                for batch in batches:
                    yield batch.columns

    def rows_of(self, subgroup: Description) -> pa.Table:
        with self.table.scanning():
            sql = f"FROM source WHERE {self.predicate} AND {subgroup.sql}"
            return self.table.database.sql(sql).to_arrow_table()
