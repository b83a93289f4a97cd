"""The conditions that the search tries on each axis."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explanet.discovery.axis import Axis
from explanet.kernels.scoring import HOLE, START, STOP
from explanet.model.description import Condition
from explanet.model.metric import Integers
from explanet.model.options import SearchOptions

MAX_SEARCH_LEVELS = 250
# Bins give up this much of their evenness for thresholds such as 80 in place of 79.35.
_SLACK = 0.15


def search_axis(axis: Axis, options: SearchOptions, min_size: int) -> Axis:
    """The bins of the search. They fit a byte."""
    if axis.has_thresholds:
        return axis if axis.named <= 2 * options.bins else axis.in_bins(options.bins, _SLACK)
    return axis.commonest_levels(MAX_SEARCH_LEVELS, 1 if axis.is_ordered else min_size)


@dataclass(frozen=True)
class Language:
    """Every condition that holds for at least `min_size` rows, but not for all."""

    axes: list[Axis]
    min_size: int
    equality_only: bool = False

    @cached_property
    def widths(self) -> Integers:
        return np.array([axis.width for axis in self.axes], np.int64)

    @cached_property
    def table(self) -> Integers:
        """The conditions of all axes, as the scoring kernel reads them."""
        return np.array([row for rows in self._rows for row in rows], np.int64).reshape(-1, 7)

    @cached_property
    def counts(self) -> Integers:
        return np.array([len(rows) for rows in self._rows], np.int64)

    @cached_property
    def first(self) -> Integers:
        """Where each axis starts in `table`, and where the last one ends."""
        return np.concatenate([[0], np.cumsum(self.counts)])

    def axis_of(self, index: int) -> int:
        return int(np.searchsorted(self.first, index, side="right")) - 1

    def bins(self, index: int) -> list[int]:
        row = self.table[index]
        return [each for each in range(row[START], row[STOP]) if each != row[HOLE]]

    def condition(self, index: int) -> Condition:
        return self.axes[self.axis_of(index)].condition(self.bins(index))

    @cached_property
    def _rows(self) -> list[list[tuple[int, ...]]]:
        return [self._large_enough(axis) for axis in self.axes]

    def _large_enough(self, axis: Axis) -> list[tuple[int, ...]]:
        before = [0, *np.cumsum(axis.sizes).tolist()]
        return [
            (start, stop, hole, *wider)
            for start, stop, hole, *wider in self._runs(axis)
            if self.min_size
            <= before[stop] - before[start] - (before[hole + 1] - before[hole] if hole >= 0 else 0)
            < before[-1]
        ]

    def _runs(self, axis: Axis) -> list[tuple[int, ...]]:
        """Simpler conditions come first, and so win ties."""
        named, present = axis.named, axis.present
        any_row, no_more = (0, axis.width), (0, 0)
        # A threshold or a negation must do more than leave out the missing values.
        any_value = (0, present) if axis.missing and present > 1 else no_more

        def run(start: int, stop: int) -> tuple[int, ...]:
            if not axis.is_ordered:
                return (start, stop, -1, *any_row, *no_more)
            if start > 0 and stop < present:
                return (start, stop, -1, 0, stop, start, present)
            return (start, stop, -1, *any_row, *any_value)

        runs = [run(index, index + 1) for index in range(named)]
        if axis.missing:
            runs.append((present, present + 1, -1, *any_row, *no_more))
        if self.equality_only:
            return runs
        if axis.missing and (present > 1 or not named):
            runs.append((0, present, -1, *any_row, *no_more))
        if axis.is_ordered:
            lengths = range(2, min(named + 1, present))
            runs += [run(at, at + length) for length in lengths for at in range(named - length + 1)]
        elif present > 2 or axis.others:
            runs += [(0, present, hole, *any_row, *any_value) for hole in range(named)]
        return runs
