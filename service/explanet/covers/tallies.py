"""How often each value occurs: exactly while there are few, and in bounded memory beyond that."""

from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from explanet.covers.selection import Columns
from explanet.model.metric import Integers

Values = NDArray[Any]

MOST_DISTINCT = 1 << 17
_MOST_BUCKETS = 1 << 14
_MOST_TEXT_BYTES = 1 << 24


class Distribution:
    """Ordered values, as ascending buckets with their lowest value, highest value and count.

    Each distinct value has a bucket, up to `most` of them. Past that, values share one if they
    agree in their leading bits as doubles, with as many bits as give about 16,000 buckets. So the
    buckets depend on the values alone, and not on the order in which they came.

    >>> seen = Distribution()
    >>> seen.count(np.array([3, 1, 3])); seen.count(np.array([2, 3]))
    >>> seen.lows.tolist(), seen.counts.tolist(), seen.median
    ([1, 2, 3], [1, 1, 3], 3.0)
    """

    def __init__(self, most: int | None = None, edges: Values | None = None) -> None:
        """With `edges`, the buckets are those values and the stretches between them."""
        self._most, self._edges = most or MOST_DISTINCT, edges
        self._dropped_bits: int | None = None
        self.lows: Values = np.zeros(0)
        self.highs: Values = self.lows
        self.counts: Integers = np.zeros(0, np.int64)

    @property
    def is_exact(self) -> bool:
        return self._dropped_bits is None and self._edges is None

    @property
    def middle(self) -> int:
        """The bucket that holds the median."""
        return int(np.searchsorted(np.cumsum(self.counts), (self.counts.sum() + 1) // 2))

    @property
    def median(self) -> float:
        return float(self.lows[self.middle])

    def add(self, columns: Columns) -> None:
        self.count(columns[0].to_numpy() + 0)  # Adding zero turns -0.0 into 0.0.

    def count(self, values: Values) -> None:
        if len(values):
            ordered = np.sort(values)
            starts = self._starts(ordered)
            ends = np.append(starts[1:], len(ordered))
            self._take_in(ordered[starts], ordered[ends - 1], ends - starts)

    def merge(self, other: Self) -> None:
        if other._dropped_bits is not None:
            self._dropped_bits = max(self._dropped_bits or 0, other._dropped_bits)
        if len(other.counts):
            self._take_in(other.lows, other.highs, other.counts)

    def _take_in(self, lows: Values, highs: Values, counts: Integers) -> None:
        if len(self.counts):
            lows = np.concatenate([self.lows, lows])
            order = np.argsort(lows, kind="stable")
            highs = np.concatenate([self.highs, highs])[order]
            self.lows, self.highs = lows[order], highs
            self.counts = np.concatenate([self.counts, counts])[order]
            self._join()
        else:
            self.lows, self.highs, self.counts = lows, highs, counts
        most = min(self._most, _MOST_BUCKETS)
        if self._edges is None and len(self.counts) > (self._most if self.is_exact else most):
            keys = _bits(self.lows)
            widest_gap_to_close = np.partition(keys[1:] ^ keys[:-1], -most)[-most]
            self._dropped_bits = max(self._dropped_bits or 0, int(widest_gap_to_close).bit_length())
            self._join()

    def _join(self) -> None:
        starts = self._starts(self.lows)
        self.lows, self.counts = self.lows[starts], np.add.reduceat(self.counts, starts)
        self.highs = self.lows if self.is_exact else np.maximum.reduceat(self.highs, starts)

    def _starts(self, ordered: Values) -> Integers:
        if self._edges is not None:
            sides = ordered.searchsorted(self._edges), ordered.searchsorted(self._edges, "right")
            starts = np.unique(np.concatenate([[0], *sides]))
            return starts[starts < len(ordered)]
        keys = ordered if self._dropped_bits is None else _bits(ordered) >> self._dropped_bits
        return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))


def _bits(values: Values) -> NDArray[np.uint64]:
    numbers = values.view(np.int64) if values.dtype.kind == "M" else values
    return numbers.astype(np.float64, copy=False).view(np.uint64)


class Levels:
    """Unordered values with their counts.

    Past `most` of them, the rarest give way and all counts fall by as much (Misra and Gries).
    A count is then too low by at most `shortfall`, which is at most the rows divided by `most`.
    Long texts lower `most`.
    """

    def __init__(self, most: int | None = None) -> None:
        self.most, self.shortfall = most or MOST_DISTINCT, 0
        self.levels: pa.Array | None = None
        self.counts: Integers = np.zeros(0, np.int64)

    def count(self, levels: pa.Array, counts: Integers) -> None:
        if levels.type in (pa.string(), pa.large_string()):
            longest = pc.max(pc.binary_length(levels).filter(counts > 0)).as_py() or 1
            self.most = min(self.most, max(_MOST_TEXT_BYTES // longest, _MOST_BUCKETS))
        if self.levels is not None:
            both = pa.concat_arrays([self.levels, levels]).dictionary_encode()
            weights = np.concatenate([self.counts, counts])
            levels = both.dictionary
            counts = np.bincount(both.indices.to_numpy(), weights, len(levels)).astype(np.int64)
        if np.count_nonzero(counts) > self.most:
            cut = int(np.partition(counts, -self.most - 1)[-self.most - 1])
            counts, self.shortfall = counts - cut, self.shortfall + cut
        self.levels, self.counts = levels.filter(counts > 0), counts[counts > 0]

    def merge(self, other: Self) -> None:
        self.most, self.shortfall = min(self.most, other.most), self.shortfall + other.shortfall
        if other.levels is not None:
            self.count(other.levels, other.counts)
