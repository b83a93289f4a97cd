"""Each field's values and their counts, as an axis. Very many values take a second pass."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explanet.covers.selection import Columns, Selection
from explanet.covers.tallies import Distribution, Levels, Values
from explanet.discovery.axis import Axis
from explanet.discovery.decoding import (
    as_levels,
    is_sortable,
    present_values,
    restored,
    values_sql,
)
from explanet.discovery.thresholds import Clock, round_edges
from explanet.kernels.runtime import in_parallel
from explanet.model.description import Field
from explanet.model.metric import Integers

STEP = "Profiling columns"
_EVEN_BUCKETS = 1_000


class Census:
    """The values of one field. `most` of them are kept apart; see `tallies` for the rest."""

    def __init__(
        self,
        field: Field,
        by_level: bool = False,
        most: int | None = None,
        edges: Values | None = None,
    ) -> None:
        self._field, self._by_level = field, by_level
        self.distribution, self.levels = Distribution(most, edges), Levels(most)
        self._kind: pa.DataType | None = None
        self._rows = self._missing = self._nulls = 0

    def add(self, column: pa.Array) -> None:
        if is_sortable(column.type) and not self._by_level:
            values = present_values(column).values
            self.distribution.count(values)
            missing = len(column) - len(values)
        else:
            levels, indices = as_levels(column)
            counts = np.bincount(indices, minlength=len(levels) + 1)
            self.levels.count(levels, counts[:-1])
            missing = int(counts[-1])
        self._take_in(column.type, len(column), missing, column.null_count)

    def merge(self, other: Self) -> None:
        self.distribution.merge(other.distribution)
        self.levels.merge(other.levels)
        self._take_in(other._kind or self._kind, other._rows, other._missing, other._nulls)

    @property
    def common_from(self) -> int:
        """Where levels have given way, all that have this many rows are still there."""
        return 2 * self._rows // self.levels.most + 1 if self.levels.shortfall else 0

    def axis(self) -> Axis:
        """In ascending order. Where levels have given way, it has those that may be common."""
        field = replace(self._field, has_nan=self._missing > self._nulls)
        if self.levels.levels is None:
            seen = self.distribution
            lows = restored(seen.lows, self._kind)
            highs = lows if seen.is_exact else restored(seen.highs, self._kind)
            return Axis(field, lows, highs, seen.counts, self._missing, clock=_clock(self._kind))
        order = pc.sort_indices(self.levels.levels).to_numpy()
        order = order[self.levels.counts[order] + self.levels.shortfall >= self.common_from]
        levels = self.levels.levels.take(order).to_numpy(zero_copy_only=False)
        counts = self.levels.counts[order]
        others = self._rows - self._missing - int(counts.sum())
        return Axis(field, levels, levels, counts, self._missing, others)

    def _take_in(self, kind: pa.DataType, rows: int, missing: int, nulls: int) -> None:
        self._kind, self._rows = kind, self._rows + rows
        self._missing, self._nulls = self._missing + missing, self._nulls + nulls


def axis_of(field: Field, column: pa.Array) -> Axis:
    """One bin per distinct value."""
    census = Census(field, most=len(column))
    census.add(column)
    return census.axis()


def take_census(
    rows: Selection, fields: Sequence[Field], by_level: bool = False, most: int | None = None
) -> list[Axis]:
    if not fields:
        return []
    expressions = [values_sql(rows.table, field) for field in fields]
    starts = [partial(Census, field, by_level, most) for field in fields]
    each = rows.sum_up(expressions, partial(_Censuses, starts), STEP).each
    axes = [census.axis() for census in each]
    if doubtful := [at for at, axis in enumerate(axes) if axis.others and axis.named]:
        recount = partial(_recount, [axes[at] for at in doubtful])
        exact = rows.total([expressions[at] for at in doubtful], recount, STEP)
        for at, counts in zip(doubtful, exact, strict=True):
            named = counts[: axes[at].named]
            recounted = replace(axes[at], counts=named, others=int(counts[len(named)]))
            axes[at] = recounted.with_levels(np.flatnonzero(named >= each[at].common_from))
    if coarse := [at for at, census in enumerate(each) if not census.distribution.is_exact]:
        starts = [
            partial(Census, fields[at], edges=_even_edges(each[at].distribution)) for at in coarse
        ]
        regrouped = rows.sum_up(
            [expressions[at] for at in coarse], partial(_Censuses, starts), STEP
        )
        for at, census in zip(coarse, regrouped.each, strict=True):
            axes[at] = census.axis()
    return axes


def _even_edges(seen: Distribution) -> Values:
    """Buckets of bits part at odd values and can swallow a cluster. These are round and even."""
    before = np.cumsum(seen.counts) - seen.counts
    ranks = np.linspace(0, seen.counts.sum(), _EVEN_BUCKETS, endpoint=False)
    at = np.searchsorted(before, ranks, side="right") - 1
    lows, highs = seen.lows[at], seen.highs[at]
    with np.errstate(invalid="ignore", over="ignore"):
        within = np.nan_to_num((highs - lows) * ((ranks - before[at]) / seen.counts[at]))
    steps = np.frompyfunc(int, 1, 1)(within) if lows.dtype == object else within
    marks = lows + (steps if lows.dtype.kind in "MO" else steps.astype(lows.dtype))
    return np.unique(round_edges(np.unique(np.concatenate([marks, seen.highs[-1:]]))))


class _Censuses:
    def __init__(self, starts: Sequence[Callable[[], Census]]) -> None:
        self.each = [start() for start in starts]

    def add(self, columns: Columns) -> None:
        in_parallel(lambda at: self.each[at].add(columns[at]), range(len(columns)), len(columns[0]))

    def merge(self, other: Self) -> None:
        for ours, theirs in zip(self.each, other.each, strict=True):
            ours.merge(theirs)


def _recount(axes: Sequence[Axis], columns: Columns) -> Integers:
    width = max(axis.width for axis in axes)
    pairs = zip(axes, columns, strict=True)
    return np.array([np.bincount(axis.bins_of(own), minlength=width) for axis, own in pairs])


def _clock(kind: pa.DataType) -> Clock | None:
    if pa.types.is_timestamp(kind):
        return "instant" if kind.tz else "timestamp"
    return "date" if pa.types.is_date(kind) else "time" if pa.types.is_time(kind) else None
