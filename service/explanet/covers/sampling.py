"""A sample of the population that its rows' content alone decides, in bounded memory.

Keeping rows by their hash would keep all copies of a repeated row, or none. So a row that occurs
c times is drawn floor(c / step + u) times, where u is its hash as a number from 0 to 1. A first
pass bounds c by counting coarse buckets of hashes, a second counts the rows that this leaves in
the running, and a third fetches those that are drawn.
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
from explanet.model.metric import Floats, Integers, Scale
from explanet.model.sql import identifier

Keys = NDArray[np.uint64]

STEP = "Sampling"
# The target is hashed in this many steps of its range, so that its units do not matter.
_TARGET_STEPS = 2**32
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
    """About `wanted` rows, or all. The rarer value of a Boolean target gets up to half of them."""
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
    keys, copies = running.lows[copies > 0], copies[copies > 0]
    fetching = partial(_Fetched, lottery, keys)
    found = population.sum_up([*keying, *expressions], fetching, STEP, are_tests).tables
    rows = pa.concat_tables(found)
    _, firsts = np.unique(rows[0].to_numpy(), return_index=True)
    _, levels, *columns = (
        own.combine_chunks() for own in rows.take(np.repeat(firsts, copies)).columns
    )
    return Drawn(levels.to_numpy(), np.repeat(lottery.steps(keys), copies), columns)


@dataclass(frozen=True)
class _Lottery:
    """A key's top bits are its bucket, its lowest bit its stratum, and the next 31 its luck."""

    scale: Scale
    low_step: float
    high_step: float
    bucket_bits: int

    @classmethod
    def of(cls, population: Population, wanted: int) -> Self:
        scale, rows = population.scale, population.rows
        high = int(population.distribution.counts[:: scale.sign][-1]) if scale.is_binary else rows
        high_wanted = min(high, max(wanted // 2, wanted - (rows - high)))
        low_step = max((rows - high) / max(wanted - high_wanted, 1), 1)
        return cls(scale, low_step, high / high_wanted, min(rows.bit_length(), _MOST_BUCKET_BITS))

    def keys_and_levels(self, columns: Columns) -> tuple[Keys, Integers]:
        levels = self.scale.units(columns[0].to_numpy())
        if not self.scale.is_stepped:
            levels = np.rint(levels * (_TARGET_STEPS / self.scale.most_units)).astype(np.int64)
        keys = _mixed(columns[1].to_numpy() ^ _mixed(levels.view(np.uint64) + np.uint64(1)))
        is_high = levels > 0 if self.scale.is_binary else True
        return (keys >> 1 << 1 | is_high).view(np.uint64), levels

    def buckets(self, keys: Keys) -> Integers:
        return (keys >> 64 - self.bucket_bits).view(np.int64)

    def steps(self, keys: Keys) -> Floats:
        return np.where(keys & 1, self.high_step, self.low_step)

    def copies(self, keys: Keys, counts: Integers) -> Integers:
        luck = (keys >> 1 & 2**31 - 1) / 2**31
        return (counts / self.steps(keys) + luck).astype(np.int64)


class _Bounds:
    """The rows in each bucket, up to the number from which a row is sure to be drawn."""

    def __init__(self, lottery: _Lottery) -> None:
        self._lottery, self._enough = lottery, math.ceil(max(lottery.low_step, lottery.high_step))
        self.counts = np.zeros(1 << lottery.bucket_bits, np.min_scalar_type(self._enough))

    def add(self, columns: Columns) -> None:
        keys, _ = self._lottery.keys_and_levels(columns)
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
        keys, _ = self._lottery.keys_and_levels(columns)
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
    """One row for each of the keys, behind its key and its level."""

    def __init__(self, lottery: _Lottery, keys: Keys) -> None:
        self._lottery, self._keys = lottery, keys
        self._is_wanted = np.zeros(1 << lottery.bucket_bits, bool)
        self._is_wanted[lottery.buckets(keys)] = True
        self._is_found = np.zeros(len(keys), bool)
        self.tables: list[pa.Table] = []

    def add(self, columns: Columns) -> None:
        keys, levels = self._lottery.keys_and_levels(columns)
        near = np.flatnonzero(self._is_wanted[self._lottery.buckets(keys)])
        distinct, firsts = np.unique(keys[near], return_index=True)
        places = np.minimum(np.searchsorted(self._keys, distinct), len(self._keys) - 1)
        is_new = (self._keys[places] == distinct) & ~self._is_found[places]
        self._is_found[places[is_new]] = True
        own = [keys, levels, *columns[2:]]
        self.tables.append(pa.table(own, [*map(str, range(len(own)))]).take(near[firsts[is_new]]))

    def merge(self, other: Self) -> None:
        self.tables += other.tables

    def __getstate__(self) -> dict[str, object]:
        return {"tables": self.tables}


def _mixed(words: Keys) -> Keys:
    """SplitMix64's finaliser."""
    words = (words ^ words >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    words = (words ^ words >> 27) * np.uint64(0x94D049BB133111EB)
    return words ^ words >> np.uint64(31)
