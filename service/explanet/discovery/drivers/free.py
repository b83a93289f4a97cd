"""Drivers sought in the whole language: a new search on the residuals, then one edit at a time."""

from dataclasses import replace
from functools import cache, partial

import numpy as np

from explanet.discovery.binned import BinnedRows, Coded
from explanet.discovery.drivers.bounds import bounds_of, shortened
from explanet.discovery.drivers.language import Clauses, RuleLanguage, splits
from explanet.discovery.drivers.model import Clause, Model, Rule, Trial
from explanet.discovery.drivers.periods import with_plain_dates
from explanet.discovery.language import Language
from explanet.discovery.search import Plan, search
from explanet.kernels.clauses import Forces
from explanet.kernels.histograms import Codes
from explanet.kernels.runtime import in_parallel
from explanet.model.metric import Metric, Scale

# Edits repair what a narrow search misses, so this one may be far cheaper than the network's.
_RESIDUAL_PLAN = Plan(depth=0, top=16, budget=2e7, earning_z=2.0, max_overlap=0.5, per_set=1)
_SWAPS_TRIED = 3
_SINGLES_TRIED = 4
_MOST_LUMPED = 4


class FreeRules:
    def __init__(self, language: RuleLanguage, coarse: Language, codes: Codes) -> None:
        """`codes` is the sample in the bins of the search, whose language is `coarse`."""
        self._language, self._coarse, self._codes = language, coarse, codes
        self._clause = cache(self._on_fine_axis)

    def starts(self, model: Model) -> list[Rule]:
        language, residuals = self._language, model.residuals
        if np.ptp(residuals) < 1e-6:
            return []
        scale = Scale.spanning(residuals.min(), residuals.max(), len(residuals))
        units = scale.units(residuals)
        min_size = self._coarse.min_size
        if language.sample.is_partial:
            min_size = max(1, int(language.sample.min_size / language.sample.weights.max()))
        coded = [Coded(self._codes, units)]
        rows = BinnedRows(self._coarse, Metric.of(scale, units), min_size, coded)
        found = search(rows, replace(_RESIDUAL_PLAN, depth=language.space.depth), step=None)
        searched = [
            tuple(self._clause(at) for at in row if at >= 0) for row in found.conditions.tolist()
        ]
        # The search's bins can hide a single code, or a set of rare levels.
        forces = Forces.plain(residuals / np.std(residuals), language.sample.weights)
        singles = language.best_clauses((), forces, model.price, _SINGLES_TRIED)
        return language.rules([*searched, *((clause,) for clause in singles)])

    def neighbours(self, trial: Trial) -> list[Rule]:
        """The rule with a condition dropped, widened, moved, swapped or added."""
        language, clauses, forces = self._language, trial.rule.clauses, trial.forces
        has_room = len(clauses) < language.space.depth
        stems: list[Clauses] = [clauses] if has_room else []
        edits: list[Clauses] = []
        for clause, rest in splits(clauses):
            bounds = bounds_of(language, clause)
            halves = [(*rest, bound.dropped()) for bound in bounds if len(bounds) == 2]
            edits += [rest, *halves]
            edits += [(*rest, bound.at_its_best(rest, forces)) for bound in bounds]
            # One bound of a range may only stand in for a condition on another column.
            stems += [rest, *(halves if has_room else ())]
        extend = partial(language.best_clauses, forces=forces, price=trial.price, most=_SWAPS_TRIED)
        work_each = len(forces.y) * len(language.axes) // 8
        for stem, best in zip(stems, in_parallel(extend, stems, work_each), strict=True):
            edits += [(*stem, clause) for clause in best]
        return language.rules(edit for edit in edits if set(edit) != set(clauses))

    def blends(self, one: Rule, other: Rule) -> list[Rule]:
        """What two rules have in common, and all that they say together."""
        common = tuple(clause for clause in one.clauses if clause in other.clauses)
        both = tuple(dict.fromkeys(one.clauses + other.clauses))
        fits = len({clause.axis for clause in both}) == len(both) <= self._language.space.depth
        return self._language.rules([common, both if fits else ()])

    def parts(self, rule: Rule) -> list[Rule]:
        """The rule with a few levels narrowed to one of them."""
        return self._language.rules(
            (*rest, Clause(clause.axis, (level,)))
            for clause, rest in splits(rule.clauses)
            if isinstance(clause.bins, tuple) and 1 < len(clause.bins) <= _MOST_LUMPED
            for level in clause.bins
            if level < self._language.axes[clause.axis].axis.named
        )

    def shortened(self, trial: Trial) -> Rule:
        return with_plain_dates(self._language, shortened(self._language, trial).rule)

    def _on_fine_axis(self, condition: int) -> Clause:
        """A condition of the search, as a clause that selects the same rows."""
        coarse = self._coarse
        index = coarse.axis_of(condition)
        fine = self._language.axes[index].axis
        inside = np.isin(coarse.axes[index].bins_holding(fine), coarse.bins(condition))
        bins = np.flatnonzero(inside).tolist()
        return Clause(
            index, range(bins[0], bins[-1] + 1) if fine.is_ordered and bins else tuple(bins)
        )
