"""Some rows of a table, and the ways to read them.

All work on many rows is "a partition in, additive sums out". That keeps memory bounded, and lets
a cluster do the same work as one machine.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, Protocol, Self, TypeVar

import pyarrow as pa

from explanet.model.description import Description
from explanet.model.errors import SourceError
from explanet.model.progress import report
from explanet.model.table import Table

PARTITION_ROWS = 1 << 18
PARTITION_VALUES = 1 << 24
PARTITION_BYTES = 1 << 25
_MEMORY_PER_VALUE = 400

Columns = Sequence[pa.Array]


class Sums(Protocol):
    """What is known of the rows so far. Neither their order nor their partitions may matter."""

    def add(self, columns: Columns) -> None: ...

    def merge(self, other: Self) -> None: ...


AnySums = TypeVar("AnySums", bound=Sums)
Addable = TypeVar("Addable")


@dataclass(frozen=True, eq=False)
class Selection:
    table: Table
    predicate: str
    rows: int
    _held: dict[str, pa.Array] | None = field(default=None, kw_only=True, repr=False)

    @classmethod
    def everything(cls, table: Table) -> "Selection":
        rows = sum(count for (count,) in table.answers("SELECT count(*) FROM source"))
        if not rows:
            raise SourceError(f"There are no rows in {table.name}.")
        return Selection(table, "TRUE", rows)

    def holding(self, columns: int) -> Self:
        """The same rows, read just once per expression if so many columns of them are small."""
        is_small = self.rows <= 2 * PARTITION_ROWS and self._fits(self.rows, columns)
        return replace(self, _held={}) if is_small and not self.table.cluster else self

    def sum_up(
        self,
        expressions: Sequence[str],
        start: Callable[[], AnySums],
        step: str | None = None,
        are_tests: bool = False,
    ) -> AnySums:
        """Add every partition to `start()`. On a cluster, `start` and its sums must pickle."""
        if not self.table.cluster:
            sums, done = start(), 0
            for columns in self.partitions(expressions, are_tests):
                if step:
                    report(step, done / self.rows)
                sums.add(columns)
                done += len(columns[0])
            return sums
        work = partial(_sum_part, self.predicate, expressions, start, are_tests)
        parts = self.table.by_part(work, step)
        sums = next(parts)
        for part in parts:
            sums.merge(part)
        return sums

    def total(
        self,
        expressions: Sequence[str],
        measure: Callable[[Columns], Addable],
        step: str | None = None,
        are_tests: bool = False,
    ) -> Addable:
        """The sum of a number or an array over all partitions."""
        total: Addable = self.sum_up(expressions, partial(_Total, measure), step, are_tests).total
        return total

    def partitions(self, expressions: Sequence[str], are_tests: bool = False) -> Iterator[Columns]:
        """A bounded number of rows at a time. The answers to tests take just a bit each."""
        if self._held is not None and not are_tests:
            new = [each for each in dict.fromkeys(expressions) if each not in self._held]
            columns = dict(self.table.texts) if self.predicate == "TRUE" else {}
            if unread := [each for each in new if each not in columns]:
                columns.update(zip(unread, self.fetch(unread), strict=True))
            self._held.update({each: _compact(columns[each]) for each in new})
            yield [self._held[each] for each in expressions]
            return
        rows = PARTITION_ROWS
        while rows > 1 and not self._fits(rows, len(expressions) // (8 if are_tests else 1)):
            rows //= 2
        with self.table.scanning():
            running = self.table.database.sql(self._select_sql(expressions))
            with running.to_arrow_reader(rows) as batches:
                yield from (batch.columns for batch in batches if len(batch))

    def fetch(self, expressions: Sequence[str]) -> list[pa.ChunkedArray]:
        """Whole columns, always in the same order of rows."""
        with self.table.scanning():
            fetched = self.table.database.sql(self._select_sql(expressions)).to_arrow_table()
        return list(fetched.columns)

    def rows_of(self, subgroup: Description) -> pa.Table:
        with self.table.scanning():
            sql = f"FROM source WHERE {self.predicate} AND {subgroup.sql}"
            return self.table.database.sql(sql).to_arrow_table()

    def _fits(self, rows: int, columns: int) -> bool:
        values = min(PARTITION_VALUES, self.table.memory_bytes // _MEMORY_PER_VALUE)
        return rows * columns <= values and rows * self.table.row_bytes <= PARTITION_BYTES

    def _select_sql(self, expressions: Sequence[str]) -> str:
        named = ", ".join(f"{sql} AS c{index}" for index, sql in enumerate(expressions))
        # Filtering in a subquery keeps the names above from hiding a column of the source.
        return f"SELECT {named} FROM (FROM source WHERE {self.predicate})"


@dataclass
class _Total(Generic[Addable]):
    measure: Callable[[Columns], Addable]
    total: Any = 0

    def add(self, columns: Columns) -> None:
        self.total = self.total + self.measure(columns)

    def merge(self, other: Self) -> None:
        self.total = self.total + other.total


def _sum_part(
    predicate: str,
    expressions: Sequence[str],
    start: Callable[[], AnySums],
    are_tests: bool,
    part: Table,
) -> AnySums:
    return Selection(part, predicate, 0).sum_up(expressions, start, None, are_tests)


def _compact(column: pa.ChunkedArray) -> pa.Array:
    """Text is hashed here once, and not in every pass."""
    is_text = column.type in (pa.string(), pa.large_string())
    whole = column.dictionary_encode() if is_text else column
    return whole.chunk(0) if whole.num_chunks == 1 else whole.combine_chunks()
