"""The `edges` table: sums over all pairs of covers, and the weights that SQL derives from them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal, Self

import duckdb
import numpy as np
import pyarrow as pa

from explanet.covers.bitmaps import CoverReader, cover_totals
from explanet.covers.moments import Moments, power_sums
from explanet.covers.population import Population
from explanet.covers.selection import Columns
from explanet.model.description import Description
from explanet.model.errors import LimitError, ResultError
from explanet.model.metric import Floats, Integers
from explanet.model.progress import report
from explanet.model.sql import literal, query
from explanet.model.table import PYTHON_BYTES
from explanet.network.graph import Network
from explanet.network.pair_sums import PairSums

_BLOCK_PAIRS = 1 << 20
# If every pair has an edge: half for the table, and half for the walks.
_BYTES_PER_PAIR = 52


def write_edges(
    database: duckdb.DuckDBPyConnection,
    population: Population,
    descriptions: Sequence[Description],
    engine: Literal["kernels", "sql"],
) -> Moments:
    """Fill `edges`, in order, for subgroups numbered from 1. Returns the sums of each alone."""
    count, metric = len(descriptions), population.metric
    median = population.distribution.median
    if not count:
        return Moments(np.zeros(0, np.int64), np.zeros(0, np.int64), median, np.zeros((0, 2)))
    _check_room(count, population.table.memory_bytes)
    reader = CoverReader.of(population, descriptions)
    start = partial(_NetworkSums, reader, median, engine == "kernels")
    sums = population.sum_up(reader.expressions, start, "Counting overlaps", are_tests=True)
    pairs = sums.pairs
    sizes, totals = pairs.diagonal() if pairs else cover_totals(population, descriptions)
    nodes = Moments(sizes, totals, median, sums.powers)

    blocks = (
        _kernel_sums(population, pairs, nodes) if pairs else _sql_sums(population, descriptions)
    )
    insert, done = query("edges").format(weight=query("weight")), 0
    for block in blocks:
        report("Weighing edges", done / count**2)
        database.register("pair_sums", block)
        database.execute(insert, {"rows": metric.rows, "sd": metric.sd}).fetchall()
        done += len(block)
    database.unregister("pair_sums")
    return nodes


class _NetworkSums:
    def __init__(self, reader: CoverReader, median: float, with_pairs: bool) -> None:
        self._reader, self._median = reader, median
        self.powers = np.zeros((len(reader.members), 2))
        self.pairs = PairSums(len(reader.members)) if with_pairs else None

    def add(self, columns: Columns) -> None:
        covers = self._reader.covers(columns)
        self.powers += power_sums(self._median, covers)
        if self.pairs:
            self.pairs.add(covers.conditions, covers.members, covers.units)

    def merge(self, other: Self) -> None:
        self.powers = self.powers + other.powers
        if self.pairs and other.pairs:
            self.pairs.merge(other.pairs)


def _check_room(count: int, memory_bytes: int) -> None:
    if (needed := _BYTES_PER_PAIR * count**2 + PYTHON_BYTES) > memory_bytes:
        raise LimitError(
            f"A network of {count:,} subgroups needs about {needed / 1e9:.1f} GB of memory, "
            f"and there are {memory_bytes / 1e9:.1f}. Lower --max-candidates."
        )


def read_network(database: duckdb.DuckDBPyConnection, count: int) -> Network:
    [(total,)] = database.execute("SELECT count(*) FROM edges").fetchall()
    columns = np.empty(total, np.int32), np.empty(total, np.int32), np.empty(total)
    edges, done = database.sql("SELECT explained_id - 1, explainer_id - 1, weight FROM edges"), 0
    # Fetched in one go, they would be held twice.
    for batch in edges.to_arrow_reader(_BLOCK_PAIRS):
        for column, values in zip(columns, batch.columns, strict=True):
            column[done : done + len(batch)] = values
        done += len(batch)
    explained, explainer, weight = columns
    # They are written in order, but a user's SQL may have rearranged them since.
    if np.any(explained[1:] < explained[:-1]):
        order = np.lexsort((explainer, explained))
        explained, explainer, weight = explained[order], explainer[order], weight[order]
    try:
        return Network.from_edges(count, explained, explainer, weight)
    except ValueError:
        raise ResultError("The table `edges` names subgroups that `subgroups` lacks.") from None


def _kernel_sums(population: Population, pairs: PairSums, nodes: Moments) -> Iterator[pa.Table]:
    count, scale = len(nodes.sizes), population.scale
    ids = np.arange(1, count + 1, dtype=np.int32)
    zero = population.metric.mean_units if population.is_centred else scale.zero_units

    def effects(sizes: Integers, totals: Integers) -> Floats:
        return (totals - sizes * zero) * scale.unit

    step = max(1, _BLOCK_PAIRS // count)
    for start in range(0, count, step):
        own = slice(start, start + step)
        overlaps, totals = pairs.block(start, min(start + step, count))
        yield pa.table(
            {
                "explained_id": np.repeat(ids[own], count),
                "explainer_id": np.tile(ids, len(overlaps)),
                "overlap": overlaps.ravel(),
                "shared_total": effects(overlaps, totals).ravel(),
                "explained_total": np.repeat(effects(nodes.sizes[own], nodes.totals[own]), count),
                "explainer_size": np.tile(nodes.sizes, len(overlaps)),
            }
        )


def _sql_sums(population: Population, descriptions: Sequence[Description]) -> Iterator[pa.Table]:
    memberships = (
        f"CASE WHEN {each.sql} THEN {id_} END" for id_, each in enumerate(descriptions, 1)
    )
    sql = query("pair_sums").format(
        sign=population.scale.sign,
        target=population.target.sql,
        origin=f"({literal(population.origin)})",
        memberships=f"[{', '.join(memberships)}]",
        population=population.predicate,
        count=len(descriptions),
    )
    with population.table.scanning():
        for batch in population.table.database.sql(sql).to_arrow_reader(_BLOCK_PAIRS):
            yield pa.table(batch)
