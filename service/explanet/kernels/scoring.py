"""Histograms to subgroups: score every conjunction of one condition per column of a set.

A condition is a run of bins, perhaps with one hole, so a conjunction is a box. Once the
histogram holds prefix sums, a few look-ups give any box's size and total.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import inline, kernel

Integers = NDArray[np.int64]

# A row of the conditions table: bins START to STOP without HOLE (-1 for none), then two wider
# runs that the condition has to beat in order to earn its place.
START, STOP, HOLE, WIDER = 0, 1, 2, 3
# A row of the findings. CHOICE holds the conditions' positions as digits, the first column's first.
KEY, SET, CHOICE, SIZE, TOTAL = range(5)
# Scores are compared in steps this fine, so that rounding cannot break a true tie.
KEY_STEPS = 1e9


class Rules(NamedTuple):
    mean: float
    sd: float
    ceiling: float
    """The most units that one row can have."""
    min_size: int
    earning_z: float
    """How clearly each condition must raise the mean; zero lets every condition in."""
    max_overlap: float
    """A box is dropped if it has this Jaccard overlap with a better one of its set."""
    per_set: int
    """With `max_overlap` below one: the most boxes that one set may contribute."""
    top: int
    is_last_level: bool


@inline
def score_key(size: int, total: int, rules: Rules) -> int:
    """WRAcc, in steps."""
    return round((total - size * rules.mean) / (math.sqrt(size) * rules.sd) * KEY_STEPS)


@inline
def optimistic_key(total: int, rules: Rules) -> float:
    """No subset beats one that packs the whole total into as few rows as are allowed."""
    size = max(total / rules.ceiling, rules.min_size)
    return (total - size * rules.mean) / (math.sqrt(size) * rules.sd) * KEY_STEPS + 1


@kernel
def best_boxes(
    cells: Integers,
    offsets: Integers,
    sets: Integers,
    widths: Integers,
    conditions: Integers,
    first_condition: Integers,
    rules: Rules,
    floor: int,
) -> tuple[Integers, NDArray[np.float64]]:
    """Findings that include the `rules.top` best above `floor`; of equals, the earliest.

    Also returns, per set, a bound on the key of any box with further columns. Turns `cells` into
    prefix sums.
    """
    depth = sets.shape[1]
    best_keys = np.full(rules.top, floor, np.int64)
    found, boxes = np.empty((1024, 5), np.int64), np.empty((1024, 5), np.int64)
    bounds = np.zeros(len(sets))
    slabs = np.empty((depth, 2 * np.diff(offsets).max()), np.int64)
    strides, count = np.full(depth + 1, 2, np.int64), 0
    for index in range(len(sets)):
        shape = widths[sets[index]]
        first, last = first_condition[sets[index]], first_condition[sets[index] + 1]
        for axis in range(depth - 1, -1, -1):
            strides[axis] = strides[axis + 1] * shape[axis]
        _accumulate(cells[offsets[index] : offsets[index + 1]].reshape(-1), strides, slabs[0])
        while True:
            seen, bounds[index] = _walk(
                slabs, strides, conditions, first, last, rules, best_keys[0], boxes
            )
            if seen <= len(boxes):
                break
            boxes = np.empty((2 * seen, 5), np.int64)
        if rules.max_overlap < 1:
            seen = _thin_out(boxes, seen, slabs[0], strides, conditions, first, last, rules)
        if count + seen > len(found):
            found = np.concatenate((found, np.empty((count + seen, 5), np.int64)))
        for box in range(seen):
            if boxes[box, KEY] > best_keys[0]:
                _replace_least(best_keys, boxes[box, KEY])
                for field in range(5):
                    found[count, field] = index if field == SET else boxes[box, field]
                count += 1
    return found[:count], bounds


@kernel
def _accumulate(cells: Integers, strides: Integers, sums: Integers) -> None:
    """Inclusive prefix sums along every axis."""
    for place in range(len(cells)):
        sums[place] = cells[place]
    for axis in range(len(strides) - 1):
        span, step = np.uint64(strides[axis]), np.uint64(strides[axis + 1])
        for base in range(np.uint64(0), np.uint64(len(cells)), span):
            for place in range(base + step, base + span):
                sums[place] += sums[place - step]


@inline
def _run_sum(sums: Integers, place: int, step: int, start: int, stop: int, hole: int) -> int:
    """One condition's share of prefix sums that lie `step` apart."""
    total = sums[np.uint64(place + (stop - 1) * step)]
    if start > 0:
        total -= sums[np.uint64(place + (start - 1) * step)]
    if hole >= 0:
        total -= sums[np.uint64(place + hole * step)]
        if hole > 0:
            total += sums[np.uint64(place + (hole - 1) * step)]
    return int(total)


@kernel
def _walk(
    slabs: Integers,
    strides: Integers,
    conditions: Integers,
    first: Integers,
    last: Integers,
    rules: Rules,
    floor: int,
    boxes: Integers,
) -> tuple[int, float]:
    """Depth first through one set. `slabs[axis]` is the histogram within the earlier choices."""
    leaf = len(first) - 1
    sums, length = slabs.reshape(-1), slabs.shape[1]
    chosen = first - 1
    runs = np.empty((leaf + 1, 4), np.int64)
    axis, seen, bound = 0, 0, 0.0
    lowest = floor / KEY_STEPS * rules.sd
    while axis >= 0:
        chosen[axis] += 1
        if chosen[axis] == last[axis]:
            chosen[axis] = first[axis] - 1
            axis -= 1
            continue
        row, step, base = chosen[axis], strides[axis + 1], axis * length
        start, stop, hole = conditions[row, START], conditions[row, STOP], conditions[row, HOLE]
        size = _run_sum(sums, base + step - 2, step, start, stop, hole)
        if size < rules.min_size:
            continue
        total = _run_sum(sums, base + step - 1, step, start, stop, hole)
        if axis < leaf:
            if optimistic_key(total, rules) <= floor:
                continue
            for place in range(step):
                sums[base + length + place] = _run_sum(sums, base + place, step, start, stop, hole)
            ends_here = rules.is_last_level and axis + 1 == leaf
            if not ends_here or _line_bound(sums, base + length, step, rules) > lowest * lowest:
                axis += 1
            continue

        if not rules.is_last_level:
            bound = max(bound, optimistic_key(total, rules))
        excess = total - size * rules.mean
        if excess <= 0 or excess * excess <= lowest * lowest * size:
            continue
        if rules.earning_z > 0 and not _earns(
            slabs, strides, conditions, chosen, size, total, rules, runs
        ):
            continue
        if seen < len(boxes):
            choice = 0
            for each in range(leaf + 1):
                choice = choice * (last[each] - first[each]) + chosen[each] - first[each]
            boxes[seen, KEY], boxes[seen, CHOICE] = score_key(size, total, rules), choice
            boxes[seen, SIZE], boxes[seen, TOTAL] = size, total
        seen += 1
        if rules.per_set == 1:
            # From here on only a better box matters, or one that ties.
            lowest = max(lowest, (score_key(size, total, rules) - 2) / KEY_STEPS * rules.sd)
    return seen, bound


@inline
def _line_bound(sums: Integers, base: int, length: int, rules: Rules) -> float:
    """By Cauchy-Schwarz, no union of these cells has a larger squared excess per row."""
    bound, rows, units = 0.0, 0, 0
    for place in range(base, base + length, 2):
        size, total = sums[np.uint64(place)] - rows, sums[np.uint64(place + 1)] - units
        excess = max(total - size * rules.mean, 0.0)
        bound += excess * excess / max(size, 1)
        rows, units = rows + size, units + total
    return bound


@inline
def _beats(size: int, total: int, wider_size: int, wider_total: int, rules: Rules) -> bool:
    """Whether a box's mean is significantly above that of the rest of a wider box."""
    excess = total - size * (wider_total / wider_size)
    variance = rules.sd**2 * size * (1 - size / wider_size)
    return wider_size > size and excess > 0 and excess * excess >= rules.earning_z**2 * variance


@inline
def _earns(
    slabs: Integers,
    strides: Integers,
    conditions: Integers,
    chosen: Integers,
    size: int,
    total: int,
    rules: Rules,
    runs: Integers,
) -> bool:
    """Whether every condition, and each bound of a range, raises the mean within the others."""
    earns, axis = True, len(chosen) - 1
    while earns and axis >= 0:
        row = chosen[axis]
        for wider in (WIDER, WIDER + 2):
            if earns and conditions[row, wider + 1] > 0:
                _set_run(runs, axis, conditions[row, wider], conditions[row, wider + 1], -1, -1)
                wider_size, wider_total = _box_sums(slabs[axis], strides, runs, axis)
                earns = _beats(size, total, wider_size, wider_total, rules)
        start, stop, hole = conditions[row, START], conditions[row, STOP], conditions[row, HOLE]
        _set_run(runs, axis, start, stop, hole, -1)
        axis -= 1
    return earns


@inline
def _set_run(runs: Integers, axis: int, start: int, stop: int, hole: int, other: int) -> None:
    runs[axis, 0], runs[axis, 1], runs[axis, 2], runs[axis, 3] = start, stop, hole, other


@kernel
def _box_sums(sums: Integers, strides: Integers, runs: Integers, axis: int) -> tuple[int, int]:
    """Size and total of a box over the axes from `axis` on. A run is start, stop and two holes."""
    corners = 1
    for each in range(axis, len(runs)):
        corners *= 2 + 2 * (runs[each, 2] >= 0) + 2 * (runs[each, 3] >= 0)
    size = total = 0
    for corner in range(corners):
        place, sign, digits = 0, 1, np.uint32(corner)
        for each in range(axis, len(runs)):
            is_lower, digits = digits & np.uint32(1), digits >> np.uint32(1)
            pieces = np.uint32(1 + (runs[each, 2] >= 0) + (runs[each, 3] >= 0))
            piece = np.uint32(0)
            if pieces > 1:
                piece, digits = np.uint32(digits % pieces), np.uint32(digits // pieces)
            if piece == 0:
                edge = runs[each, 0] - 1 if is_lower else runs[each, 1] - 1
            else:
                edge, sign = runs[each, 1 + piece] - (1 if is_lower else 0), -sign
            sign = 0 if edge < 0 else -sign if is_lower else sign
            place += edge * strides[each + 1]
        if sign:
            size, total = size + sign * sums[place], total + sign * sums[place + 1]
    return size, total


@kernel
def _thin_out(
    boxes: Integers,
    count: int,
    sums: Integers,
    strides: Integers,
    conditions: Integers,
    first: Integers,
    last: Integers,
    rules: Rules,
) -> int:
    """Keep the best box, drop its near-duplicates, and repeat. Returns how many are kept."""
    runs = np.empty((len(first), 4), np.int64)
    kept = 0
    while kept < min(count, rules.per_set):
        best = kept
        for box in range(kept + 1, count):
            if (boxes[box, KEY], -boxes[box, CHOICE]) > (boxes[best, KEY], -boxes[best, CHOICE]):
                best = box
        _swap(boxes, kept, best)
        for box in range(count - 1, kept, -1):
            small, large = boxes[kept, SIZE], boxes[box, SIZE]
            if min(small, large) < rules.max_overlap * max(small, large):
                continue
            if _intersect(boxes[kept, CHOICE], boxes[box, CHOICE], conditions, first, last, runs):
                shared = _box_sums(sums, strides, runs, 0)[0]
                if shared >= rules.max_overlap * (small + large - shared):
                    count -= 1
                    _swap(boxes, box, count)
        kept += 1
    return kept


@inline
def _intersect(
    one: int, other: int, conditions: Integers, first: Integers, last: Integers, runs: Integers
) -> bool:
    """Write the box that two choices share into `runs`; false if there is none."""
    meets = True
    for axis in range(len(first) - 1, -1, -1):
        options = last[axis] - first[axis]
        a, b = first[axis] + one % options, first[axis] + other % options
        one, other = one // options, other // options
        start = max(conditions[a, START], conditions[b, START])
        stop = min(conditions[a, STOP], conditions[b, STOP])
        hole = conditions[a, HOLE] if start <= conditions[a, HOLE] < stop else -1
        second = conditions[b, HOLE] if start <= conditions[b, HOLE] < stop else -1
        _set_run(
            runs, axis, start, stop, max(hole, second), -1 if hole == second else min(hole, second)
        )
        meets = meets and start < stop
    return meets


@inline
def _swap(boxes: Integers, one: int, other: int) -> None:
    for field in range(5):
        boxes[one, field], boxes[other, field] = boxes[other, field], boxes[one, field]


@inline
def _replace_least(heap: Integers, key: int) -> None:
    parent = 0
    while 2 * parent + 1 < len(heap):
        child = 2 * parent + 1
        if child + 1 < len(heap) and heap[child + 1] < heap[child]:
            child += 1
        if heap[child] >= key:
            break
        heap[parent], parent = heap[child], child
    heap[parent] = key
