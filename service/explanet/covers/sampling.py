"""A sample of the population that its rows' content alone decides, in bounded memory.

Keeping rows by their hash would keep all copies of a repeated row, or none. So a row that occurs
c times is drawn floor(c / step + u) times, where u is its hash as a number from 0 to 1. A first
pass bounds c by counting coarse buckets of hashes, a second counts the rows that this leaves in
the running, and a third fetches those that are drawn.

The target enters the hash in coarse grades of its spread, so that neither its units nor an edit to
a few rows redraws the sample. Rows that differ only within a grade stand in with their mean.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.covers.selection import Columns
from explanet.covers.tallies import Distribution
from explanet.kernels.words import scramble_each
from explanet.model.metric import Floats, Integers, Metric
from explanet.model.sql import identifier

Keys = NDArray[np.uint64]

STEP = "Sampling"
_FEW_STEPS = 32
_MOST_BUCKET_BITS = 22


class Drawn(NamedTuple):
    levels: Integers
    """The target, up to a shift and a factor. It is higher in the direction sought."""
    weights: Floats
    """How many rows of the population each stands for."""
    columns: list[pa.Array]


def draw(
    population: Population,
    keyed_on: Collection[str],
    expressions: Sequence[str],
    wanted: int,
    are_tests: bool = False,
) -> Drawn:
    """About `wanted` rows, or all. If most have one target value, the others get up to half."""
    scale, target = population.scale, population.target.sql
    if population.rows <= wanted:
        parts = zip(*population.partitions([target, *expressions], are_tests), strict=True)
        values, *columns = (own[0] if len(own) == 1 else pa.concat_arrays(own) for own in parts)
        return Drawn(scale.units(values.to_numpy()), np.ones(len(values)), columns)

    lottery = _Lottery.of(population, wanted)
    keying = [target, f"hash({', '.join(map(identifier, sorted(keyed_on))) or 'NULL'})"]
    bounds = population.sum_up(keying, partial(_Bounds, lottery), STEP).counts
    running = population.sum_up(keying, partial(_Running, lottery, bounds), STEP).counted()
    copies = lottery.copies(running.lows, running.counts)
    drawn = copies > 0
    keys, counts, copies = running.lows[drawn], running.counts[drawn], copies[drawn]
    fetching = partial(_Fetched, lottery, keys)
    found = population.sum_up([*keying, *expressions], fetching, STEP, are_tests)
    rows = pa.concat_tables(found.tables)
    _, firsts = np.unique(rows[0].to_numpy(), return_index=True)
    _, *columns = (own.combine_chunks() for own in rows.take(np.repeat(firsts, copies)).columns)
    levels = (found.totals + counts // 2) // counts
    return Drawn(np.repeat(levels, copies), np.repeat(lottery.steps(keys), copies), columns)


@dataclass(frozen=True)
class _Lottery:
    """A key's top bits are its bucket, its lowest bit its stratum, and the next 31 its luck."""

    metric: Metric
    usual: tuple[int, int]
    """The range of units around the median, if it holds half the rows. The others are rare."""
    usual_step: float
    rare_step: float
    bucket_bits: int

    @classmethod
    def of(cls, population: Population, wanted: int) -> Self:
        seen, scale, rows = population.distribution, population.scale, population.rows
        lows, highs = np.sort([scale.units(seen.lows), scale.units(seen.highs)], axis=0)
        usual = int(lows[seen.middle]), int(highs[seen.middle])
        rare = int(seen.counts[(lows < usual[0]) | (highs > usual[1])].sum())
        if 2 * rare > rows:
            usual, rare = (0, scale.most_units), 0
        rare_wanted = min(rare, wanted // 2)
        steps = (rows - rare) / (wanted - rare_wanted), rare / rare_wanted if rare else 1
        return cls(population.metric, usual, *steps, min(rows.bit_length(), _MOST_BUCKET_BITS))

    def keys_and_units(self, columns: Columns) -> tuple[Keys, Integers]:
        metric = self.metric
        grades = units = metric.scale.units(columns[0].to_numpy())
        if metric.scale.most_units > _FEW_STEPS:
            # Coarse, so that a small change of the mean or the spread regrades few rows.
            z = (units - metric.mean_units) / metric.sd_units
            grades = np.rint(16 * np.arcsinh(4 * z)).astype(np.int64)
        graded = scramble_each(grades.view(np.uint64) + np.uint64(1))
        keys = scramble_each(columns[1].to_numpy() ^ graded)
        is_rare = (units < self.usual[0]) | (units > self.usual[1])
        return (keys >> 1 << 1 | is_rare).view(np.uint64), units

    def buckets(self, keys: Keys) -> Integers:
        return (keys >> 64 - self.bucket_bits).view(np.int64)

    def steps(self, keys: Keys) -> Floats:
        return np.where(keys & 1, self.rare_step, self.usual_step)

    def copies(self, keys: Keys, counts: Integers) -> Integers:
        luck = (keys >> 1 & 2**31 - 1) / 2**31
        return (counts / self.steps(keys) + luck).astype(np.int64)


class _Bounds:
    """The rows in each bucket, up to the number from which a row is sure to be drawn."""

    def __init__(self, lottery: _Lottery) -> None:
        self._lottery, self._enough = lottery, math.ceil(max(lottery.usual_step, lottery.rare_step))
        self.counts = np.zeros(1 << lottery.bucket_bits, np.min_scalar_type(self._enough))

    def add(self, columns: Columns) -> None:
        keys, _ = self._lottery.keys_and_units(columns)
        self._take_in(*np.unique(self._lottery.buckets(keys), return_counts=True))

    def merge(self, other: Self) -> None:
        self._take_in(slice(None), other.counts.astype(np.int64))

    def _take_in(self, buckets: Integers | slice, counts: Integers) -> None:
        self.counts = np.require(self.counts, requirements="W")
        self.counts[buckets] = np.minimum(self.counts[buckets] + counts, self._enough)


class _Running:
    """Exact counts of the keys that would be drawn if they had their bucket to themselves."""

    def __init__(self, lottery: _Lottery, bounds: Integers) -> None:
        self._lottery, self._bounds = lottery, bounds
        self._counted, self._waiting = Distribution(most=2**62), [np.zeros(0, np.uint64)]

    def add(self, columns: Columns) -> None:
        keys, _ = self._lottery.keys_and_units(columns)
        most_copies = self._lottery.copies(keys, self._bounds[self._lottery.buckets(keys)])
        self._waiting.append(keys[most_copies > 0])
        # Sorting them in takes as long as the list is, so they wait until they are as many.
        if sum(map(len, self._waiting)) > len(self._counted.counts):
            self.counted()

    def merge(self, other: Self) -> None:
        self._counted.merge(other.counted())

    def counted(self) -> Distribution:
        self._counted.count(np.concatenate(self._waiting))
        del self._waiting[1:]
        return self._counted

    def __getstate__(self) -> dict[str, object]:
        """The bounds need not travel back."""
        return vars(self) | {"_bounds": None}


class _Fetched:
    """For each of the keys: one row, behind its key, and the total units of all its rows."""

    def __init__(self, lottery: _Lottery, keys: Keys) -> None:
        self._lottery, self._keys = lottery, keys
        self._is_wanted = np.zeros(1 << lottery.bucket_bits, bool)
        self._is_wanted[lottery.buckets(keys)] = True
        self._is_found = np.zeros(len(keys), bool)
        self.tables: list[pa.Table] = []
        self.totals = np.zeros(len(keys), np.int64)

    def add(self, columns: Columns) -> None:
        keys, units = self._lottery.keys_and_units(columns)
        near = np.flatnonzero(self._is_wanted[self._lottery.buckets(keys)])
        places = np.minimum(np.searchsorted(self._keys, keys[near]), len(self._keys) - 1)
        is_drawn = self._keys[places] == keys[near]
        rows, places = near[is_drawn], places[is_drawn]
        np.add.at(self.totals, places, units[rows])
        places, firsts = np.unique(places, return_index=True)
        new = rows[firsts[~self._is_found[places]]]
        self._is_found[places] = True
        own = [keys, *columns[2:]]
        self.tables.append(pa.table(own, [*map(str, range(len(own)))]).take(new))

    def merge(self, other: Self) -> None:
        self.tables, self.totals = self.tables + other.tables, self.totals + other.totals

    def __getstate__(self) -> dict[str, object]:
        return {"tables": self.tables, "totals": self.totals}
