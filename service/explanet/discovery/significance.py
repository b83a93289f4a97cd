"""P-values that allow for the whole search, and for targets that are far from normal.

Every description that could have been reported gets a share of the error rate, the simple ones
the most. Its *cost* is minus the log of that share, so that p times exp(cost) is a corrected
p-value (weighted Bonferroni).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from explanet.covers.population import Population
from explanet.covers.tallies import MOST_DISTINCT
from explanet.discovery.axis import Axis
from explanet.kernels.tails import log_tail
from explanet.model.description import Condition, Description, Field
from explanet.model.metric import Floats, Integers

# Close thresholds are nearly the same test. By Miller and Siegmund's formula, all thresholds
# between the 1% and 99% quantiles together err as often as about this many independent ones.
_EFFECTIVE_CUTS = 128
_RANGES = ("BETWEEN", "> AND <=", ">= AND <", "> AND <")


class Choices(NamedTuple):
    """How much freedom one field gives the search."""

    width: int
    """Its distinct values, with missing as one of them."""
    has_thresholds: bool

    @classmethod
    def of(cls, axis: Axis) -> Self:
        return cls(
            axis.width + MOST_DISTINCT * bool(axis.named and axis.others), axis.has_thresholds
        )

    def run_cost(self, bounds: int) -> float:
        """Two thirds of the field's share go to thresholds, and a third to ranges."""
        cuts = min(self.width - 1, _EFFECTIVE_CUTS)
        if cuts < 2:
            return math.log(2)
        return math.log(3 * cuts if bounds < 2 else 3 * math.comb(cuts, 2))

    def set_cost(self, levels: int) -> float:
        """Sets of j levels, and of all but j, share 1 / (j (j + 1)) of the field's share."""
        fewer, half = max(min(levels, self.width - levels), 1), self.width // 2
        sets = math.comb(self.width, fewer) * (1 if 2 * fewer == self.width else 2)
        return math.log(sets) + math.log(fewer * (fewer + 1) * half / (half + 1))


@dataclass(frozen=True)
class SearchSpace:
    fields: dict[Field, Choices]
    depth: int

    def shape_cost(self, conditions: int) -> float:
        """The cost of choosing how many fields to test, and which."""
        lengths = min(self.depth, len(self.fields))
        return math.log(lengths * math.comb(len(self.fields), conditions))

    def cost(self, description: Description) -> float:
        conditions = [term for term in description.terms if isinstance(term, Condition)]
        return self.shape_cost(len(conditions)) + sum(map(self._condition_cost, conditions))

    def _condition_cost(self, condition: Condition) -> float:
        choices = self.fields[condition.field]
        if not choices.has_thresholds:
            return choices.set_cost(len(condition.operands))
        is_range = condition.operator in _RANGES or (
            condition.operator == "=" and choices.width > 3
        )
        return choices.run_cost(2 if is_range else 1)


@dataclass(frozen=True)
class Atoms:
    """Deviations from a mean, pooled where they are close. The extremes stay apart."""

    values: Floats
    counts: Floats
    groups: Integers

    @classmethod
    def of(
        cls,
        deviations: Floats,
        groups: NDArray[np.integer] | None = None,
        copies: Integers | None = None,
    ) -> Self:
        """Rows of different groups are never pooled."""
        sd = math.sqrt(np.average(deviations**2, weights=copies)) or 1.0
        slots = np.rint(np.arcsinh(deviations * (4 / sd)) * 16).astype(np.int64)
        slots -= slots.min()
        width = int(slots.max()) + 1
        if groups is not None:
            slots += groups.astype(np.int64) * width
        counts = np.bincount(slots, copies)
        used = np.flatnonzero(counts)
        values = (
            np.bincount(slots, deviations if copies is None else deviations * copies)[used]
            / counts[used]
        )
        return cls(values, counts[used].astype(float), used // width)

    @cached_property
    def step(self) -> float:
        """The gap between the two values of a Boolean target, whose sums move in such steps."""
        is_pair = self.groups[1:] == self.groups[:-1]
        is_boolean = is_pair.any() and np.bincount(self.groups).max() == 2
        return float(np.diff(self.values)[is_pair].min()) if is_boolean else 0.0

    def log_p(self, chances: Floats, total: float) -> float:
        """For the sum over a random subset that takes each row with the chance of its group."""
        own = chances[self.groups]
        is_open = (own > 0) & (own < 1)
        atoms = self.values[is_open], self.counts[is_open], own[is_open]
        return log_tail(*atoms, total - self.step / 2)


def corrected(log_p: float, cost: float) -> float:
    return math.exp(min(log_p + cost, 0.0))


def p_values(
    population: Population, sizes: Integers, totals: Integers, costs: Sequence[float]
) -> Floats:
    """For each subgroup, the corrected chance that noise alone gives so high a mean."""
    metric, seen = population.metric, population.distribution
    units = (metric.scale.units(seen.lows) + metric.scale.units(seen.highs)) / 2
    deviations = (units - np.average(units, weights=seen.counts)) / metric.sd_units
    atoms = Atoms.of(deviations, copies=seen.counts)
    excesses = metric.excess(sizes, totals) / metric.sd
    return np.array(
        [
            corrected(atoms.log_p(np.array([size / metric.rows]), excess), cost)
            for size, excess, cost in zip(sizes, excesses, costs, strict=True)
        ]
    )
