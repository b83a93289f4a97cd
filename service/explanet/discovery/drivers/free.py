"""Drivers sought in the whole language: a new search on the residuals, then one edit at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.binned import BinnedRows
from explanet.discovery.drivers.axes import FineAxis
from explanet.discovery.drivers.model import CONDITION_MARGIN, Clause, Model, Rule, Trial
from explanet.discovery.drivers.sample import Sample, pack, unpack
from explanet.discovery.search import Plan, search
from explanet.discovery.significance import SearchSpace
from explanet.kernels.clauses import best_clauses, bin_forces
from explanet.model.description import Condition, Description
from explanet.model.metric import Floats, Integers, Metric, Scale

_RESIDUAL_PLAN = Plan(depth=0, top=24, budget=3e7, earning_z=2.0, max_overlap=0.5, per_set=1)
_SWAPS_TRIED = 2
_SINGLES_TRIED = 4
# Thresholds that fit worse by less than this, in units of cost, are as good as the best.
_PLATEAU = 2.0
_MOST_ALIAS_LEVELS = 3

Clauses = tuple[Clause, ...]


class FreeRules:
    def __init__(
        self, sample: Sample, axes: Sequence[FineAxis], binned: BinnedRows, space: SearchSpace
    ) -> None:
        self._sample, self._axes, self._space = sample, axes, space
        self._binned = binned
        if sample.positions is not None:
            min_size = max(1, int(sample.min_size / sample.weights.max()))
            codes = np.ascontiguousarray(binned.codes[:, sample.positions])
            self._binned = replace(binned, codes=codes, min_size=min_size)
        self._codes = np.array([axis.scan_codes for axis in axes])
        self._layouts = np.array([axis.layout for axis in axes], np.int64)
        self._offsets = np.cumsum([0, *(len(axis.edges) - 1 for axis in axes)])
        self._costs = np.concatenate([self._scan_costs(axis) for axis in axes])
        self._clause = lru_cache(2_000)(self._condition_and_cover)
        self._everything = pack(np.ones(len(sample), bool))

    def starts(self, model: Model) -> list[Rule]:
        residuals = model.residuals
        variance = float(np.mean(residuals**2))
        if np.ptp(residuals) < 1e-6:
            return []
        scale = Scale.spanning(residuals.min(), residuals.max(), len(residuals))
        units = scale.units(residuals)
        rows = replace(self._binned, units=units, metric=Metric.of(scale, units))
        found = search(rows, replace(_RESIDUAL_PLAN, depth=self._space.depth), step=None)
        searched = [
            tuple(self._from_search(index) for index in row if index >= 0)
            for row in found.conditions.tolist()
        ]
        # The search's bins can hide a single code, or a set of rare levels.
        forces = np.column_stack(
            [residuals / variance, np.full(len(units), 1 / variance), self._sample.weights]
        )
        singles = self._best_clauses(np.arange(len(units)), forces, model.price)[:_SINGLES_TRIED]
        return self._rules([*searched, *((clause,) for clause in singles)])

    def neighbours(self, trial: Trial) -> list[Rule]:
        """The rule with a condition dropped, widened, moved, swapped or added."""
        clauses, edits = trial.rule.clauses, []
        splits = [
            (clauses[:at] + clauses[at + 1 :], clauses[at : at + 1]) for at in range(len(clauses))
        ]
        if len(clauses) < self._space.depth:
            # One bound of a range may only stand in for a condition on another column.
            halves = [((*rest, half), ()) for rest, (own,) in splits for half in self._widened(own)]
            splits += [(clauses, ()), *halves]
        for rest, own in splits:
            rows = self._rows(rest)
            forces = trial.forces(rows)
            taken = {clause.axis for clause in rest}
            best = [c for c in self._best_clauses(rows, forces, trial.price) if c.axis not in taken]
            others = best[:_SWAPS_TRIED]
            for clause in own:
                others += [each for each in best if each.axis == clause.axis]
                others += self._widened(clause)
                others += self._moved(clause, rows, forces)
            edits += [rest, *((*rest, other) for other in others)]
        return self._rules([edit for edit in edits if set(edit) != set(clauses)])

    def blends(self, one: Rule, other: Rule) -> list[Rule]:
        """What two rules have in common, and all that they say together."""
        both = tuple(dict.fromkeys(one.clauses + other.clauses))
        fits = len({clause.axis for clause in both}) == len(both) <= self._space.depth
        return self._rules([tuple(set(one.clauses) & set(other.clauses)), both if fits else ()])

    def shortened(self, trial: Trial) -> Rule:
        """Each threshold moved to the shortest number that fits about as well."""
        for slot in range(len(trial.rule.clauses)):
            for is_upper in (False, True):
                clauses = trial.rule.clauses
                rest, clause = clauses[:slot] + clauses[slot + 1 :], clauses[slot]
                if not self._has_bound(clause, is_upper):
                    continue
                rows = self._rows(rest)
                gains = self._gains(clause, is_upper, rows, trial.forces(rows))
                edge = clause.bins[-1] + 1 if is_upper else clause.bins[0]
                worse = np.flatnonzero(gains < gains[edge] - _PLATEAU * trial.noise_price)
                first, last = (
                    worse[worse < edge].max(initial=0),
                    worse[worse > edge].min(initial=len(gains) - 1),
                )
                edge = self._axes[clause.axis].axis.roundest_edge(int(first) + 1, int(last) - 1)
                rule = self._rule((*rest, _with_bound(clause, is_upper, edge)))
                shorter = trial.others.trial(rule)
                if shorter.gain >= trial.gain - 2 * _PLATEAU * trial.noise_price:
                    trial = shorter
        return trial.rule

    def aliases(self, rule: Rule) -> Iterator[Description]:
        """Rules that differ in one condition, and select the same rows of the sample."""
        inside = unpack(rule.cover, len(self._sample))
        for slot in range(len(rule.clauses)):
            rest = rule.clauses[:slot] + rule.clauses[slot + 1 :]
            rows = self._rows(rest)
            sides = np.column_stack([inside[rows], ~inside[rows], inside[rows]]).astype(float)
            held, shunned, _ = bin_forces(self._codes, self._offsets, rows, sides).T
            mixed = np.add.reduceat(held * shunned, self._offsets[:-1])
            for index in set(np.flatnonzero(mixed == 0).tolist()) - {
                each.axis for each in rule.clauses
            }:
                own = slice(self._offsets[index], self._offsets[index + 1])
                if clause := self._separating(index, held[own] > 0, shunned[own] > 0):
                    alias = self._rule((*rest, clause))
                    if np.array_equal(alias.cover, rule.cover):
                        yield alias.description

    def _separating(
        self, index: int, held: NDArray[np.bool], shunned: NDArray[np.bool]
    ) -> Clause | None:
        """The simplest condition that might take the held bins and leave the shunned ones."""
        axis = self._axes[index]
        (named, present, is_ordered), runs = axis.layout, np.flatnonzero(held)
        if runs[-1] == present:
            return Clause(index, axis.bins_of_runs(runs)) if len(runs) == 1 else None
        if is_ordered:
            start = runs[0] if shunned[: runs[0]].any() else 0
            stop = runs[-1] if shunned[runs[-1] : present].any() else named - 1
            return Clause(index, axis.bins_of_runs(np.array([start, stop])))
        if shunned[:present].sum() < min(len(runs), 2) and not shunned[named:present].any():
            return Clause(index, axis.bins_of_runs(np.flatnonzero(~shunned[:present])))
        is_short = len(runs) <= _MOST_ALIAS_LEVELS and runs[-1] < named
        return Clause(index, axis.bins_of_runs(runs)) if is_short else None

    def _best_clauses(self, rows: Integers, forces: Floats, price: float) -> list[Clause]:
        """The best condition on each axis, best first."""
        bins = bin_forces(self._codes, self._offsets, rows, forces)
        scores, chosen = best_clauses(
            bins, self._offsets, self._layouts, self._costs * price, self._sample.min_weight
        )
        order = np.argsort(-scores.astype(np.float32), kind="stable")[: np.isfinite(scores).sum()]
        return [
            Clause(
                index,
                self._axes[index].bins_of_runs(
                    np.flatnonzero(chosen[self._offsets[index] : self._offsets[index + 1]])
                ),
            )
            for index in order[: 2 * self._space.depth + _SINGLES_TRIED].tolist()
        ]

    def _widened(self, clause: Clause) -> list[Clause]:
        if not (self._has_bound(clause, False) and self._has_bound(clause, True)):
            return []
        return [
            _with_bound(clause, False, 0),
            _with_bound(clause, True, self._axes[clause.axis].axis.named),
        ]

    def _moved(self, clause: Clause, rows: Integers, forces: Floats) -> list[Clause]:
        """Each bound at its best place among all distinct values."""
        moved = []
        for is_upper in (False, True):
            if self._has_bound(clause, is_upper):
                gains = self._gains(clause, is_upper, rows, forces).astype(np.float32)
                if np.isfinite(gains.max()):
                    moved.append(_with_bound(clause, is_upper, int(gains.argmax())))
        return moved

    def _has_bound(self, clause: Clause, is_upper: bool) -> bool:
        axis = self._axes[clause.axis].axis
        if not axis.has_thresholds or clause.bins[0] == axis.present:
            return False
        return clause.bins[-1] + 1 < axis.named if is_upper else clause.bins[0] > 0

    def _gains(self, clause: Clause, is_upper: bool, rows: Integers, forces: Floats) -> Floats:
        """The gain with one bound at each edge of the axis."""
        fine = self._axes[clause.axis]
        ranks, named = fine.ranks[rows], fine.axis.named
        before = np.zeros((3, named + 1))
        for lane, values in zip(before, forces.T, strict=True):
            np.cumsum(np.bincount(ranks, values, minlength=named)[:named], out=lane[1:])
        start, stop = clause.bins[0], clause.bins[-1] + 1
        pull, stiffness, weight = (
            before - before[:, [start]] if is_upper else before[:, [stop]] - before
        )
        is_allowed = (pull > 0) & (stiffness > 1e-9) & (weight >= self._sample.min_weight)
        return np.where(is_allowed, pull**2 / (2 * np.maximum(stiffness, 1e-9)), -np.inf)

    def _from_search(self, condition: int) -> Clause:
        """The same rows on the fine axis."""
        language = self._binned.language
        index = language.axis_of(condition)
        coarse, fine = language.axes[index], self._axes[index].axis
        inside = np.isin(coarse.bins_holding(fine), language.bins(condition))
        bins = np.flatnonzero(inside).tolist()
        return Clause(
            index, range(bins[0], bins[-1] + 1) if fine.is_ordered and bins else tuple(bins)
        )

    def _rows(self, clauses: Clauses) -> Integers:
        return np.flatnonzero(unpack(self._cover(clauses), len(self._sample)))

    def _cover(self, clauses: Clauses) -> NDArray[np.uint64]:
        return reduce(np.bitwise_and, (self._clause(each)[1] for each in clauses), self._everything)

    def _rules(self, candidates: Sequence[Clauses]) -> list[Rule]:
        def is_proper(clause: Clause) -> bool:
            return 0 < len(clause.bins) < self._axes[clause.axis].axis.width

        proper = (
            tuple(sorted(filter(is_proper, each), key=lambda c: c.axis)) for each in candidates
        )
        return [self._rule(clauses) for clauses in dict.fromkeys(proper) if clauses]

    def _rule(self, clauses: Clauses) -> Rule:
        clauses = tuple(sorted(clauses, key=lambda clause: clause.axis))
        description = Description(self._clause(clause)[0] for clause in clauses)
        return Rule(description, self._cover(clauses), self._space.cost(description), clauses)

    def _condition_and_cover(self, clause: Clause) -> tuple[Condition, NDArray[np.uint64]]:
        fine = self._axes[clause.axis]
        return fine.axis.condition(clause.bins), pack(fine.selects(clause.bins))

    def _scan_costs(self, fine: FineAxis) -> list[float]:
        choices = self._space.fields[fine.axis.field]
        cost = choices.run_cost if fine.axis.is_ordered else choices.set_cost
        return [cost(count) + CONDITION_MARGIN for count in range(len(fine.edges) - 1)]


def _with_bound(clause: Clause, is_upper: bool, edge: int) -> Clause:
    start, stop = clause.bins[0], clause.bins[-1] + 1
    return Clause(clause.axis, range(start, edge) if is_upper else range(edge, stop))
