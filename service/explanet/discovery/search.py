"""The exact top-k search: level by level over sets of columns, one histogram for each.

A set is skipped if a subset of it has no box that is both large and promising enough.
"""

from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.binned import BinnedRows, spans
from explanet.discovery.language import Language
from explanet.kernels.runtime import in_parallel
from explanet.kernels.scoring import CHOICE, KEY, KEY_STEPS, SET, SIZE, TOTAL, Rules, best_boxes
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers
from explanet.model.progress import report

_WAVE_CELLS = 1 << 21
_MAX_SET_CELLS = 1 << 22
_MAX_SETS = 1 << 21
# Work is counted as if no table had more rows, so that size alone never narrows a search.
_COUNTED_ROWS = 300_000
_WORK_PER_SET = 1_000
# Fixed, so that the number of cores has no say in which sets a bounded search prefers.
_SCORING_TASKS = 4


@dataclass(frozen=True)
class Plan:
    depth: int
    top: int
    budget: float
    """The work allowed, in steps of about a nanosecond. Levels past the second share it."""
    earning_z: float = 0.0
    max_overlap: float = 1.0
    per_set: int = 0
    stop_at_budget: bool = False
    """Give up, where a bounded search would go on with the most promising sets."""


@dataclass(frozen=True)
class Findings:
    """Subgroups by falling WRAcc. Of equals, the one with fewer and earlier columns is first."""

    language: Language
    keys: Integers
    conditions: Integers
    """Indices into the language, padded with -1."""
    sizes: Integers
    totals: Integers
    exact_depth: int
    """Every combination of up to this many columns was accounted for."""

    def descriptions(self, most: int | None = None) -> list[Description]:
        condition = cache(self.language.condition)
        return [
            Description([condition(index) for index in row if index >= 0])
            for row in zip(*self.conditions[:most].T.tolist(), strict=True)
        ]


def search(rows: BinnedRows, plan: Plan, step: str | None = "Searching") -> Findings:
    """The `plan.top` subgroups of highest positive WRAcc."""
    language, leaders = rows.language, _Leaders(plan)
    columns = np.flatnonzero(language.counts)
    sets, exact_depth = columns[:, None], plan.depth
    budget = plan.budget / max(plan.depth - 2, 1)
    alone = np.zeros(len(language.axes))
    for depth in range(1, plan.depth + 1):
        if not len(sets):
            break
        bounds, best = _score_level(rows, sets, plan, leaders, step and f"{step}, depth {depth}")
        if depth == plan.depth:
            break
        if depth == 1:
            alone[columns] = best
        is_alive = bounds > leaders.floor
        parents = sets[is_alive]
        children = _all_children(parents, columns) if exact_depth > depth else None
        if children is None or not _fits(rows, children, budget).all():
            exact_depth = min(exact_depth, depth)
            if plan.stop_at_budget:
                break
            promise = np.lexsort((-alone[parents].sum(axis=1), -best[is_alive]))
            strongest_first = columns[np.argsort(-alone[columns], kind="stable")]
            children = _best_children(rows, parents[promise], strongest_first, budget)
        sets = children
    boxes = leaders.boxes
    return Findings(
        language, boxes[:, KEY], leaders.conditions, boxes[:, SIZE], boxes[:, TOTAL], exact_depth
    )


class _Leaders:
    """The best boxes so far. They arrive in the order that breaks ties."""

    def __init__(self, plan: Plan) -> None:
        self.top = plan.top
        # A subgroup as a whole must pass the test that each of its conditions has to.
        self.least = round(plan.earning_z * KEY_STEPS)
        self.boxes = np.empty((0, 5), np.int64)
        self.conditions = np.empty((0, plan.depth), np.int64)

    @property
    def floor(self) -> int:
        return int(self.boxes[-1, KEY]) if len(self.boxes) == self.top else self.least

    def admit(self, boxes: Integers, sets: Integers, language: Language) -> None:
        conditions = np.full((len(boxes), self.conditions.shape[1]), -1)
        choices = boxes[:, CHOICE]
        for axis in reversed(range(sets.shape[1])):
            columns = sets[boxes[:, SET], axis]
            choices, position = np.divmod(choices, language.counts[columns])
            conditions[:, axis] = language.first[columns] + position
        boxes = np.concatenate([self.boxes, boxes])
        best = np.argsort(-boxes[:, KEY], kind="stable")[: self.top]
        self.boxes = boxes[best]
        self.conditions = np.concatenate([self.conditions, conditions])[best]


def _score_level(
    rows: BinnedRows, sets: Integers, plan: Plan, leaders: _Leaders, step: str | None
) -> tuple[Floats, Floats]:
    """Per set: a bound on the keys of its supersets, and the best key found in it."""
    language, metric = rows.language, rows.metric
    rules = Rules(
        metric.mean_units,
        metric.sd_units,
        float(metric.scale.most_units),
        rows.min_size,
        plan.earning_z,
        plan.max_overlap,
        plan.per_set,
        plan.top,
        sets.shape[1] == plan.depth,
    )

    def score(
        cells: Integers, offsets: Integers, wave: Integers, floor: int, span: tuple[int, int]
    ) -> tuple[Integers, Floats]:
        own_offsets, own_sets = offsets[span[0] : span[1] + 1], wave[span[0] : span[1]]
        boxes, bounds = best_boxes(
            cells, own_offsets, own_sets, language.widths, language.table, language.first,
            rules, floor,
        )  # fmt: skip
        boxes[:, SET] += span[0]
        return boxes, bounds

    ends = np.concatenate([[0], np.cumsum(language.widths[sets].prod(axis=1))])
    bounds, best = np.zeros((2, len(sets)))
    start = 0
    while start < len(sets):
        if step:
            report(step, start / len(sets))
        stop = max(start + 1, int(np.searchsorted(ends, ends[start] + _WAVE_CELLS)) - 1)
        wave, offsets = sets[start:stop], ends[start : stop + 1] - ends[start]
        work = partial(score, rows.histograms(wave, offsets, step), offsets, wave, leaders.floor)
        scored = in_parallel(work, spans(len(wave), _SCORING_TASKS))
        boxes = np.concatenate([boxes for boxes, _ in scored])
        bounds[start:stop] = np.concatenate([bounds for _, bounds in scored])
        np.maximum.at(best, start + boxes[:, SET], boxes[:, KEY].astype(float))
        leaders.admit(boxes, wave, language)
        start = stop
    return bounds, best


def _all_children(parents: Integers, columns: Integers) -> Integers | None:
    """In order, the sets of one more column whose subsets are all parents. None if too many."""
    after = np.searchsorted(columns, parents[:, -1], side="right")
    counts = len(columns) - after
    if counts.sum() > _MAX_SETS:
        return None
    added = np.arange(counts.sum()) + np.repeat(after - (np.cumsum(counts) - counts), counts)
    children = np.column_stack([np.repeat(parents, counts, axis=0), columns[added]])
    known = _labels(parents, columns)
    for left_out in range(parents.shape[1]):
        subsets = np.delete(children, left_out, axis=1)
        children = children[np.isin(_labels(subsets, columns), known)]
    return children


def _labels(sets: Integers, columns: Integers) -> Integers:
    """One number per set. Should it wrap around, a set is searched needlessly, never skipped."""
    labels: Integers = sets @ (columns[-1] + 1) ** np.arange(sets.shape[1])
    return labels


def _best_children(
    rows: BinnedRows, parents: Integers, columns: Integers, budget: float
) -> Integers:
    """In order, as many extensions of the first parents as the budget allows."""
    affordable = budget / (min(rows.metric.rows, _COUNTED_ROWS) + _WORK_PER_SET)
    # Parents share children, so more are extended than the budget could pay for.
    parents = parents[: int(min(4 * affordable, _MAX_SETS // 4)) // len(columns) + 2]
    extended = np.repeat(parents, len(columns), axis=0)
    children = np.sort(np.column_stack([extended, np.tile(columns, len(parents))]), axis=1)
    children = children[np.all(np.diff(children, axis=1) > 0, axis=1)]
    children = children[
        np.sort(np.unique(_labels(children, np.sort(columns)), return_index=True)[1])
    ]
    children = children[_fits(rows, children, budget)]
    return children[np.lexsort(children.T[::-1])]


def _fits(rows: BinnedRows, sets: Integers, budget: float) -> NDArray[np.bool]:
    """Which sets get their turn before the budget runs out."""
    cells = rows.language.widths[sets].prod(axis=1, dtype=float)
    boxes = rows.language.counts[sets].prod(axis=1, dtype=float)
    work = (
        min(rows.metric.rows, _COUNTED_ROWS)
        + cells * (4 + sets.shape[1])
        + 4 * boxes
        + _WORK_PER_SET
    )
    is_possible = (cells <= _MAX_SET_CELLS) & (work <= budget)
    fits: NDArray[np.bool] = is_possible & (np.cumsum(work * is_possible) <= budget)
    return fits
