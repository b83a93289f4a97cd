"""The search as published: levels, TRUE for a Boolean, and intervals cut inside the parent."""

import heapq
from collections.abc import Sequence
from functools import cache

import numpy as np

from explanet.covers.population import Population
from explanet.discovery.axis import Axis
from explanet.discovery.columns import Profile, chosen_columns, profile_columns
from explanet.discovery.decoding import values_sql
from explanet.kernels.extensions import extensions
from explanet.kernels.scoring import KEY_STEPS
from explanet.model.description import Condition, Description
from explanet.model.errors import LimitError
from explanet.model.metric import Integers, smallest_size
from explanet.model.options import SearchOptions
from explanet.model.progress import report

MAX_PAPER_WORK = 2e10
_BYTES_PER_VALUE = 50

Step = tuple[int, int, int]
"""An axis, and the ranks at which a condition on it starts and stops."""


def paper_profiles(population: Population, options: SearchOptions) -> list[Profile]:
    """Every value stays apart, so this preset holds all rows in the memory of one machine."""
    table, target = population.table, population.target.column
    needed = _BYTES_PER_VALUE * population.rows * len(chosen_columns(table, target, options))
    if needed > table.memory_bytes:
        raise LimitError(
            f"The paper preset holds all rows in memory, and these need about {needed / 1e9:.1f} "
            "GB. Choose --columns, or use the default preset."
        )
    return profile_columns(population, target, options, most_values=population.rows)


def paper_search(
    population: Population, profiles: Sequence[Profile], options: SearchOptions, top: int
) -> tuple[list[Description], Integers, Integers]:
    """The `top` subgroups by WRAcc that are not below the mean, with their sizes and totals."""
    metric, axes = population.metric, [_published(axis) for own in profiles for axis in own.axes]
    if len(axes) ** min(options.depth, len(axes)) * metric.rows > MAX_PAPER_WORK:
        raise LimitError(
            f"The paper preset cuts columns anew in every subgroup, and {len(axes):,} columns at "
            f"depth {options.depth} on {metric.rows:,} rows are past its limit. Lower --depth, "
            "choose --columns, or use the default preset."
        )
    expressions = [values_sql(population.table, axis.field) for axis in axes]
    target, *columns = population.fetch([population.target.sql, *expressions])
    units, pairs = metric.scale.units(target.to_numpy()), zip(axes, columns, strict=True)
    ranks = np.array([axis.bins_of(column.combine_chunks()) for axis, column in pairs], np.int32)
    named = np.array([axis.named for axis in axes], np.int64)
    bins = np.array([options.bins * axis.has_thresholds for axis in axes], np.int64)
    min_size = smallest_size(metric.rows, options.min_support)
    leaders = _Leaders(top)
    visited: set[tuple[Step, ...]] = set()

    def extend(steps: tuple[Step, ...], rows: Integers) -> None:
        unused = np.delete(np.arange(len(axes)), [axis for axis, _, _ in steps])
        found = extensions(ranks, units, rows, unused, named, bins, min_size)
        sizes, totals = found[:, 3], found[:, 4]
        keys = np.rint(metric.excess(sizes, totals) / metric.sd / np.sqrt(sizes) * KEY_STEPS)
        goes_on = len(steps) + 1 < options.depth
        for index in np.flatnonzero(goes_on | (keys >= leaders.floor)).tolist():
            axis, start, stop, size, total = found[index].tolist()
            longer = tuple(sorted((*steps, (axis, start, stop))))
            if longer in visited:
                continue
            visited.add(longer)
            leaders.offer(int(keys[index]), longer, size, total)
            if not steps:
                report("Searching", index / len(found))
            if goes_on:
                own = ranks[axis, rows]
                extend(longer, rows[(own >= start) & (own < stop)])

    if axes:
        extend((), np.arange(metric.rows))

    @cache
    def condition(axis: int, start: int, stop: int) -> Condition:
        return axes[axis].condition(range(start, stop))

    best = leaders.in_order()
    descriptions = [Description(condition(*step) for step in steps) for steps, _, _ in best]
    sizes, totals = np.array([sums for _, *sums in best], np.int64).reshape(-1, 2).T
    return descriptions, sizes, totals


def _published(axis: Axis) -> Axis:
    return axis.with_levels(np.flatnonzero(axis.lows)) if axis.lows.dtype == bool else axis


class _Leaders:
    """The best subgroups so far. Of equals, shorter ones and those on earlier columns win."""

    def __init__(self, top: int) -> None:
        self.top = top
        self._heap: list[tuple[int, int, list[int], tuple[Step, ...], int, int]] = []

    @property
    def floor(self) -> int:
        return self._heap[0][0] if len(self._heap) == self.top else 0

    def offer(self, key: int, steps: tuple[Step, ...], size: int, total: int) -> None:
        if key >= self.floor:
            earliness = [-number for step in steps for number in step]
            heapq.heappush(self._heap, (key, -len(steps), earliness, steps, size, total))
            if len(self._heap) > self.top:
                heapq.heappop(self._heap)

    def in_order(self) -> list[tuple[tuple[Step, ...], int, int]]:
        return [entry[3:] for entry in sorted(self._heap, reverse=True)]
