"""Drivers picked among given subgroups, which stay as they are."""

from collections.abc import Sequence

import numpy as np

from explanet.covers.bitmaps import as_bitmaps, distinct_tests
from explanet.covers.population import Population
from explanet.discovery.drivers.model import Model, Rule, Trial
from explanet.discovery.drivers.sample import draw_sample
from explanet.kernels.bitmaps import conjunctions, cover_sums
from explanet.model.description import Description
from explanet.model.metric import Floats, fixed_point_unit

_TRIED = 12


class GivenRules:
    def __init__(
        self,
        population: Population,
        descriptions: Sequence[Description],
        costs: Sequence[float],
        min_support: float,
    ) -> None:
        self._descriptions, self._costs = descriptions, np.array(costs)
        tests, self._members = distinct_tests(descriptions)
        columns = frozenset().union(*(each.columns for each in descriptions))
        self.sample, answers = draw_sample(population, columns, tests, min_support, are_tests=True)
        self._conditions = as_bitmaps(answers, len(self.sample))
        self._sizes = self._sums(np.ones(len(self.sample)))

    def starts(self, model: Model) -> list[Rule]:
        residuals = model.residuals
        return self._best(self._sums(residuals), self._sizes * np.mean(residuals**2), model.price)

    def neighbours(self, trial: Trial) -> list[Rule]:
        y, _, cells, step, expected, stiffness = trial.forces
        pulls, stiffnesses = step[cells] * (y - expected[cells]), stiffness[cells]
        return self._best(self._sums(pulls), self._sums(stiffnesses), trial.price)

    def blends(self, one: Rule, other: Rule) -> list[Rule]:
        return []

    def parts(self, rule: Rule) -> list[Rule]:
        return []

    def shortened(self, trial: Trial) -> Rule:
        return trial.rule

    def _sums(self, values: Floats) -> Floats:
        unit = fixed_point_unit(float(np.abs(values).max()), len(values))
        units = np.rint(values / unit).astype(np.int64)
        sums: Floats = cover_sums(self._conditions, self._members, units).astype(float) * unit
        return sums

    def _best(self, pulls: Floats, stiffnesses: Floats, price: float) -> list[Rule]:
        scores = pulls**2 / (2 * price * np.maximum(stiffnesses, 1e-12)) - self._costs
        order = np.argsort(-scores.round(6), kind="stable")
        best = order[pulls[order] > 0][:_TRIED]
        covers = conjunctions(self._conditions, self._members[best])
        return [
            Rule(self._descriptions[index], cover, self._costs[index])
            for index, cover in zip(best, covers, strict=True)
        ]
