"""The best single condition on each axis, within some rows.

Each row pulls a condition towards it or pushes it away, and has a stiffness. A set of rows gains
(total pull)² / (2 total stiffness) in log-likelihood.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.lanes import add_at
from explanet.kernels.runtime import inline, kernel
from explanet.kernels.words import lowest_bit

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

PULL, STIFFNESS, WEIGHT = range(3)


class Forces(NamedTuple):
    """A row in the cell `patterns[row]` pulls by `step * (y - expected)` of that cell."""

    y: Floats
    weights: Floats
    patterns: NDArray[np.uint16]
    step: Floats
    expected: Floats
    stiffness: Floats

    @classmethod
    def plain(cls, y: Floats, weights: Floats) -> "Forces":
        """Each row pulls by its `y`, with a stiffness of 1."""
        return cls(y, weights, np.zeros(len(y), np.uint16), np.ones(1), np.zeros(1), np.ones(1))


@kernel
def bin_forces(
    cover: NDArray[np.uint64], codes: NDArray[np.int32], offsets: Integers, forces: Forces
) -> Floats:
    """The pull, stiffness and weight of a cover's rows in each bin, and a lane of padding."""
    bins = np.zeros((offsets[-1], 4))
    y, weights, patterns, step, expected, stiffness = forces
    for position in range(len(cover)):
        word = cover[position]
        while word:
            row = np.uint64(64 * position + lowest_bit(word))
            word &= word - np.uint64(1)
            cell = patterns[row]
            amounts = step[cell] * (y[row] - expected[cell]), stiffness[cell], weights[row], 0.0
            for axis in range(codes.shape[1]):
                add_at(bins, 4 * (offsets[axis] + codes[row, axis]), amounts)
    return bins


@kernel
def best_clauses(
    bins: Floats, offsets: Integers, layouts: Integers, costs: Floats, min_weight: float
) -> tuple[Floats, NDArray[np.bool]]:
    """Per axis, the best gain less its cost, and which bins make up that condition.

    A layout is the number of named bins, the number of bins with values, and whether they are
    ordered. An axis's `costs` are indexed by the number of bounds, or else of levels.
    """
    scores, chosen = np.full(len(layouts), -math.inf), np.zeros(len(bins), np.bool_)
    for axis in range(len(layouts)):
        first, last = offsets[axis], offsets[axis + 1]
        own, own_costs, named, present = (
            bins[first:last],
            costs[first:last],
            layouts[axis, 0],
            layouts[axis, 1],
        )
        order = np.arange(last - first)
        if not layouts[axis, 2]:
            _sort_by_effect(own, order, named)
        before = np.zeros((len(own) + 1, 3))
        for index in range(len(own)):
            for lane in range(3):
                before[index + 1, lane] = before[index, lane] + own[order[index], lane]

        best = best_set = (-math.inf, 0, 0, -1)
        if present < len(own):
            best = _better(best, before, present, present + 1, -1, own_costs[1], min_weight)
            best = _better(best, before, 0, present, -1, own_costs[1], min_weight)
        for start in range(named):
            if layouts[axis, 2]:
                for stop in range(start + 1, named + 1):
                    cost = own_costs[2 if start > 0 and stop < present else 1]
                    best = _better(best, before, start, stop, -1, cost, min_weight)
            else:
                best = _better(best, before, start, start + 1, -1, own_costs[1], min_weight)
                best = _better(best, before, 0, present, start, own_costs[1], min_weight)
                if 0 < start < present - 1:
                    cost = own_costs[start + 1]
                    best_set = _better(best_set, before, 0, start + 1, -1, cost, min_weight)
        levels = order[: best_set[2]]
        score, is_kept = _without_passengers(own, levels, own_costs, min_weight)
        if score - 1e-9 * abs(score) > best[0]:
            scores[axis] = score
            for index in range(len(levels)):
                chosen[first + levels[index]] = is_kept[index]
        else:
            scores[axis] = best[0]
            for index in range(best[1], best[2]):
                chosen[first + order[index]] = index != best[3]
    return scores, chosen


@kernel
def _without_passengers(
    bins: Floats, levels: Integers, costs: Floats, min_weight: float
) -> tuple[float, NDArray[np.bool]]:
    """A set's score, and its levels, once those that only add rows or cost are dropped.

    Support is checked last, or innocent levels would carry a rare one over the limit.
    """
    is_kept, count = np.ones(len(levels), np.bool_), len(levels)
    if not count:
        return -math.inf, is_kept
    pull = stiffness = weight = 0.0
    for level in levels:
        pull += bins[level, PULL]
        stiffness += bins[level, STIFFNESS]
        weight += bins[level, WEIGHT]
    score, count_before = pull * pull / (2 * stiffness) - costs[count], count + 1
    while count < count_before:
        count_before = count
        for index in range(len(levels) - 1, -1, -1):
            own = bins[levels[index]]
            less_pull, less_stiffness = pull - own[PULL], stiffness - own[STIFFNESS]
            if not (is_kept[index] and count > 1 and less_pull > 0 and less_stiffness > 1e-9):
                continue
            less = less_pull * less_pull / (2 * less_stiffness) - costs[count - 1]
            if less - 1e-9 * abs(less) > score:
                score, pull, stiffness = less, less_pull, less_stiffness
                is_kept[index], count, weight = False, count - 1, weight - own[WEIGHT]
    return (score if weight >= min_weight else -math.inf), is_kept


@inline
def _better(
    best: tuple[float, int, int, int],
    before: Floats,
    start: int,
    stop: int,
    hole: int,
    cost: float,
    min_weight: float,
) -> tuple[float, int, int, int]:
    """The best so far, or this run if it is clearly better."""
    pull = _run_total(before, PULL, start, stop, hole)
    stiffness = _run_total(before, STIFFNESS, start, stop, hole)
    if (
        pull > 0
        and stiffness > 1e-9
        and _run_total(before, WEIGHT, start, stop, hole) >= min_weight
    ):
        score = pull * pull / (2 * stiffness) - cost
        if score - 1e-9 * abs(score) > best[0]:
            return score, start, stop, hole
    return best


@inline
def _run_total(before: Floats, lane: int, start: int, stop: int, hole: int) -> float:
    total = before[stop, lane] - before[start, lane]
    return float(total - (before[hole + 1, lane] - before[hole, lane]) if hole >= 0 else total)


@kernel
def _sort_by_effect(bins: Floats, order: Integers, named: int) -> None:
    """Insertion sort of the named levels, the strongest first. The best set is then a prefix."""
    effects = np.empty(named)
    for level in range(named):
        stiffness = bins[level, STIFFNESS]
        effect = bins[level, PULL] / stiffness if stiffness > 1e-9 else -math.inf
        place = level
        while place > 0 and effects[place - 1] < effect - 1e-12 * abs(effect):
            effects[place], order[place] = effects[place - 1], order[place - 1]
            place -= 1
        effects[place], order[place] = effect, level
