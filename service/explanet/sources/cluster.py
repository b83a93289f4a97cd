"""Dask workers that each read their own part of some Parquet files, and send back only sums."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import duckdb

from explanet.model.errors import SourceError, first_line
from explanet.model.progress import report
from explanet.model.table import ParquetScan, Table, limit_memory, new_database
from explanet.model.version import VERSION

if TYPE_CHECKING:
    from distributed import Client

Outcome = TypeVar("Outcome")

PATIENCE_SECONDS = 60
# More parts than threads even out the load, and lose less work with a worker.
_PARTS_PER_THREAD = 3
_PART_COLUMNS = ("file_index", "file_row_number")


class Part(NamedTuple):
    """What a worker needs to know to open its rows."""

    sql: str
    name: str
    memory_bytes: int
    row_bytes: int
    version: str


@dataclass(frozen=True)
class DaskCluster:
    address: str
    scan: ParquetScan

    @classmethod
    def on(cls, table: Table, address: str, scan: ParquetScan) -> "DaskCluster":
        if taken := [name for name in table.types if name.lower() in _PART_COLUMNS]:
            raise SourceError(f'A cluster needs the column name "{taken[0]}" itself. Rename it.')
        return cls(address, scan)

    def map(
        self, table: Table, work: Callable[[Table], Outcome], step: str | None
    ) -> Iterator[Outcome]:
        """In the order of the parts. Dask does the part of a worker that dies again."""
        with self._connected() as client:
            parts = [
                Part(sql, table.name, table.memory_bytes, table.row_bytes, VERSION)
                for sql in split(self.scan, _PARTS_PER_THREAD * self._threads(client))
            ]
            futures = client.map(_work_on, parts, work=work, pure=False)
            for done in range(len(parts)):
                if step:
                    report(step, done / len(parts))
                yield self._outcome(client, futures.pop(0))

    @contextmanager
    def _connected(self) -> Iterator["Client"]:
        try:
            from distributed import Client, KilledWorker
        except ImportError:
            raise SourceError("A cluster needs Dask. Install explanet[cluster].") from None
        try:
            client = Client(self.address, timeout=PATIENCE_SECONDS / 6, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SourceError(f"Cannot reach the cluster: {first_line(error)}") from None
        try:
            with client:
                yield client
        except KilledWorker:
            raise SourceError(
                f"Workers at {self.address} keep dying on one part. Give them more memory, "
                "or set a lower --memory-limit."
            ) from None
        except (CancelledError, OSError) as error:
            raise SourceError(f"Lost the cluster at {self.address}: {first_line(error)}") from None
        except (ImportError, RuntimeError) as error:
            raise SourceError(
                f"The cluster at {self.address} cannot load the work. Install explanet {VERSION} "
                f"for its scheduler and every worker. {first_line(error)}"
            ) from None

    def _threads(self, client: "Client") -> int:
        try:
            client.wait_for_workers(1, PATIENCE_SECONDS)
        except TimeoutError:
            raise SourceError(f"The cluster at {self.address} has no worker.") from None
        return max(1, sum(client.nthreads().values()))

    def _outcome(self, client: "Client", future: Any) -> Any:
        while True:
            with suppress(TimeoutError):
                return future.result(PATIENCE_SECONDS / 6)
            self._threads(client)


def split(scan: ParquetScan, most: int) -> list[str]:
    """Queries for up to `most` runs of whole row groups, which hold each row once."""
    groups = [
        (file, end - rows, end)
        for file, sizes in enumerate(scan.row_groups)
        for rows, end in zip(sizes, accumulate(sizes), strict=True)
    ]
    count = min(most, len(groups))
    runs = (
        groups[len(groups) * at // count : len(groups) * (at + 1) // count] for at in range(count)
    )
    return [" UNION ALL ".join(_pieces(scan, run)) for run in runs] or [scan.sql]


def _pieces(scan: ParquetScan, groups: list[tuple[int, int, int]]) -> Iterator[str]:
    """A scan for each file that is cut, and one for the whole files between them."""
    whole = []
    for file, own in groupby(groups, lambda group: group[0]):
        _, starts, ends = zip(*own, strict=True)
        if ends[-1] - starts[0] == sum(scan.row_groups[file]):
            whole.append(file)
        else:
            rows = f"file_row_number >= {starts[0]} AND file_row_number < {ends[-1]}"
            yield f"{scan.sql} WHERE file_index = {file} AND {rows}"
    if whole:
        yield f"{scan.sql} WHERE file_index BETWEEN {whole[0]} AND {whole[-1]}"


def _work_on(part: Part, work: Callable[[Table], Outcome]) -> Outcome:
    if part.version != VERSION:
        raise SourceError(f"A worker has explanet {VERSION}. All need {part.version}.")
    with new_database() as database:
        limit_memory(database, part.memory_bytes)
        try:
            database.execute(f"CREATE VIEW source AS {part.sql}")
        except duckdb.Error as error:
            raise SourceError(
                f"A worker cannot read {part.name}, which all need at the same path: "
                f"{first_line(error)}"
            ) from None
        return work(
            Table(database, part.name, {}, row_bytes=part.row_bytes, memory_bytes=part.memory_bytes)
        )
