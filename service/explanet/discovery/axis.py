"""A field's values as numbered bins, and the way back from bins to a condition."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from explanet.covers.tallies import Values
from explanet.discovery.decoding import as_levels, present_values, spread
from explanet.discovery.thresholds import Clock, Cut, cut_between, edge_of_roundest, python_value
from explanet.kernels.binning import equal_frequency_edges
from explanet.model.description import Condition, Field, Operator
from explanet.model.metric import Integers

# Up to here, comparing with every bin's start beats a binary search.
_FEW_BINS = 32


@dataclass(frozen=True)
class Axis:
    """Bins in order: the named ones, then one for all other levels, then one for missing values.

    The last two exist only if they hold rows.
    """

    field: Field
    lows: Values
    highs: Values
    counts: Integers
    missing: int
    others: int = 0
    is_ordered: bool = False
    """Neighbouring bins may be joined."""
    has_thresholds: bool = False
    """A run of bins is written with thresholds, not as a list of levels."""
    clock: Clock | None = None

    @property
    def named(self) -> int:
        return len(self.counts)

    @property
    def present(self) -> int:
        """How many bins hold values. It is also the number of the bin for missing ones."""
        return self.named + (self.others > 0)

    @property
    def width(self) -> int:
        return self.present + (self.missing > 0)

    @property
    def is_coarse(self) -> bool:
        """Whether some bin holds several values."""
        return self.lows is not self.highs and not np.array_equal(self.lows, self.highs)

    @property
    def sizes(self) -> Integers:
        """The rows in each of the `width` bins."""
        return np.array([*self.counts, *filter(None, (self.others, self.missing))], np.int64)

    def in_bins(self, bins: int, slack: float = 0.0) -> Self:
        """Neighbouring values joined into about `bins` bins of equal size.

        An edge may move by a share `slack` of a bin, to where its threshold is shortest.
        """
        edges = equal_frequency_edges(self.counts, bins)
        if slack:
            before = np.concatenate([[0], np.cumsum(self.counts)])
            room = slack * np.diff(before[edges])
            firsts = np.searchsorted(before, before[edges[1:-1]] - room[:-1])
            lasts = np.searchsorted(before, before[edges[1:-1]] + room[1:], side="right") - 1
            edges[1:-1] = [self.roundest_edge(*ends) for ends in zip(firsts, lasts, strict=True)]
        lows, highs = self.lows[edges[:-1]], self.highs[edges[1:] - 1]
        return replace(
            self, lows=lows, highs=highs, counts=np.add.reduceat(self.counts, edges[:-1])
        )

    def roundest_edge(self, first: int, last: int) -> int:
        """Of the edges from `first` to `last`, the one whose threshold is shortest."""
        if first == last:
            return first
        below = edge_of_roundest(self.highs[first - 1 : last], self.lows[last], self.clock)
        return first - 1 + below

    def with_levels(self, kept: Integers) -> Self:
        """These levels in this order, and the rest in one bin."""
        others = self.others + int(self.counts.sum() - self.counts[kept].sum())
        levels = self.lows[kept]
        return replace(self, lows=levels, highs=levels, counts=self.counts[kept], others=others)

    def commonest_levels(self, most: int, min_size: int = 1) -> Self:
        commonest = np.sort(np.argsort(-self.counts, kind="stable")[:most])
        return self.with_levels(commonest[self.counts[commonest] >= min_size])

    def bins_of(self, column: pa.Array) -> NDArray[np.integer]:
        """Each row's bin."""
        if not self.has_thresholds:
            levels, indices = as_levels(column)
            bins = np.append(self._bins_of_values(levels), self.present)
            return bins.astype(np.min_scalar_type(self.width)).take(indices)
        values, is_present = present_values(column)
        starts = self.lows[1:]
        if pa.types.is_decimal(column.type):
            starts = present_values(pa.array(starts, column.type)).values
        return spread(_count_reached(starts, values), is_present, self.present)

    def bins_holding(self, finer: "Axis") -> Integers:
        """For each bin of a finer axis of the same field, the bin here that holds it."""
        unnamed = [self.named] * (finer.others > 0) + [self.present] * (finer.missing > 0)
        return np.concatenate([self._bins_of_values(finer.lows), unnamed]).astype(np.int64)

    def condition(self, bins: Sequence[int]) -> Condition:
        """The condition that selects these bins: a run, a set of levels, or the missing bin."""
        first, last = bins[0], bins[-1]
        if first == self.present:
            return Condition(self.field, "IS NULL")
        if len(bins) == 1 and first < self.named and self._is_one_value(first):
            return Condition(self.field, "=", (python_value(self.lows[first]),))
        if len(bins) == self.present:
            return Condition(self.field, "IS NOT NULL")
        if self.has_thresholds:
            return self.between(self.cut_before(first), self.cut_before(last + 1))
        left_out = sorted(set(range(self.named)) - set(bins))
        is_shorter = not self.others and (len(left_out) == 1 or 2 * len(left_out) < len(bins))
        if last == self.named or is_shorter:
            return self._listing(left_out, "!=", "NOT IN")
        return self._listing(bins, "=", "IN")

    def cut_before(self, edge: int) -> Cut | None:
        """None at either end."""
        if edge in (0, self.named):
            return None
        return cut_between(self.highs[edge - 1], self.lows[edge], self.clock)

    def between(self, lower: Cut | None, upper: Cut | None) -> Condition:
        if lower and upper:
            both = f"{lower.above_operator} AND {upper.below_operator}"
            operator = cast(Operator, "BETWEEN" if both == ">= AND <=" else both)
            return Condition(self.field, operator, (lower.above, upper.below))
        if lower:
            return Condition(self.field, lower.above_operator, (lower.above,))
        if upper:
            return Condition(self.field, upper.below_operator, (upper.below,))
        return Condition(self.field, "IS NOT NULL")

    def _bins_of_values(self, values: Values) -> Integers:
        if self.has_thresholds:
            return np.searchsorted(self.lows[1:], values, side="right")
        if not (self.named and len(values)):
            return np.full(len(values), self.named)
        levels = pa.array(values)
        is_decimal = pa.types.is_decimal(levels.type) and isinstance(values, pa.Array)
        places = pc.index_in(levels, pa.array(self.lows, levels.type if is_decimal else None))
        return cast(Integers, places.fill_null(self.named).to_numpy())

    def _is_one_value(self, index: int) -> bool:
        """Whether `=` selects this bin, and reads better than a range would."""
        value = self.lows[index]
        if not self.has_thresholds:
            return True
        if self.clock or value != self.highs[index]:
            return False
        return not isinstance(value, np.floating) or len(repr(float(value))) <= 10

    def _listing(self, bins: Sequence[int], one: Operator, several: Operator) -> Condition:
        levels = tuple(python_value(self.lows[index]) for index in bins)
        return Condition(self.field, one if len(levels) == 1 else several, levels)


def _count_reached(starts: Values, values: Values) -> NDArray[np.integer]:
    if len(starts) > _FEW_BINS:
        return np.searchsorted(starts, values, side="right")
    reached = np.zeros(len(values), np.uint8)
    for start in starts:
        reached += (values >= start).view(np.uint8)
    return reached
