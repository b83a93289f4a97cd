"""A set of drivers with its fit, and how good that is for what it costs to describe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.drivers.sample import Sample
from explanet.discovery.significance import Atoms, corrected
from explanet.kernels.clauses import Forces
from explanet.kernels.fitting import VARIANCE_FLOOR, divide, fit, predictions, tally
from explanet.model.description import Description
from explanet.model.metric import Floats

# Evidence counts as if no table told more than this many rows of a normal target. Otherwise
# millions of rows would pay for any condition, however little it mattered.
_ENOUGH_ROWS = 50_000
# Each condition pays this beyond its cost, which holds passengers to a few in a hundred drivers.
CONDITION_MARGIN = 1.5
# A condition costs about 8, so it must bring about a tenth of what its driver explains.
_PRICE_PER_GAIN = 0.015
# What it costs to say that effects do not add up. Amounts mostly do; chances often do not.
_STACKING_COST = {False: 12.0, True: 1.0}
# Scores closer than this are equal, so that rounding decides nothing.
TIE = 1e-3


class Clause(NamedTuple):
    """A condition, as the bins of an axis."""

    axis: int
    bins: range | tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Rule:
    """A subgroup that may become a driver."""

    description: Description
    cover: NDArray[np.uint64]
    cost: float
    clauses: tuple[Clause, ...] = ()

    def overlap(self, other: "Rule") -> float:
        """Jaccard's index of the two covers."""
        shared, either = self.cover & other.cover, self.cover | other.cover
        return float(np.bitwise_count(shared).sum() / np.bitwise_count(either).sum())

    @property
    def penalty(self) -> float:
        return self.cost + CONDITION_MARGIN * len(self.clauses)


class Model:
    """Drivers, and the cells into which their covers divide the sample."""

    def __init__(self, sample: Sample, rules: Sequence[Rule] = ()) -> None:
        self.sample, self.rules = sample, tuple(rules)
        covers = np.array([rule.cover for rule in rules], np.uint64).reshape(
            len(rules), -(-len(sample) // 64)
        )
        self.patterns, self.counts, self.sums = divide(covers, sample.y)
        self._tried: dict[Rule, tuple[Floats, float, Floats, float]] = {}

    def without(self, index: int) -> Self:
        return type(self)(self.sample, self.rules[:index] + self.rules[index + 1 :])

    def replacing(self, index: int, rule: Rule) -> Self:
        """At the index after the last, this adds the rule."""
        return type(self)(self.sample, (*self.rules[:index], rule, *self.rules[index + 1 :]))

    @cached_property
    def price(self) -> float:
        """The log-likelihood that one unit of cost must buy."""
        rate = self.sums.sum() / len(self.sample)
        entropy = (
            -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)
            if self.sample.is_boolean
            else 0.5
        )
        return max(1.0, 2 * entropy * len(self.sample) / _ENOUGH_ROWS)

    @cached_property
    def _fit(self) -> tuple[float, Floats, float]:
        return self._fitted(self.counts, self.sums, len(self.rules))

    def _fitted(self, counts: Floats, sums: Floats, drivers: int) -> tuple[float, Floats, float]:
        is_boolean = self.sample.is_boolean
        return fit(counts, sums, drivers, is_boolean, self.price * _STACKING_COST[is_boolean])

    @property
    def likelihood(self) -> float:
        return self._fit[0]

    def score(self, price: float) -> float:
        return self.likelihood / price - sum(rule.penalty for rule in self.rules)

    @property
    def deviance(self) -> float:
        """What the model leaves unexplained, on the scale of twice the log-likelihood."""
        return -2 * self.likelihood if self.sample.is_boolean else len(self.sample)

    @cached_property
    def residuals(self) -> Floats:
        return self.sample.y - _means(self.sample, predictions(*self._fit[1:]))[self.patterns]

    @cached_property
    def deviations(self) -> Floats:
        """Each row's distance from the mean of its cell."""
        means: Floats = self.sums / np.maximum(self.counts, 1)
        return self.sample.y - means[self.patterns]

    @cached_property
    def atoms(self) -> Atoms:
        return Atoms.of(self.deviations, self.patterns)

    def trial(self, rule: Rule) -> "Trial":
        """The fit with one more rule. Climbs meet the same rules again and again."""
        if rule not in self._tried:
            self._tried[rule] = self._fit_with(rule)
        return Trial(self, rule, *self._tried[rule])

    def _fit_with(self, rule: Rule) -> tuple[Floats, float, Floats, float]:
        sample, drivers = self.sample, len(self.rules) + 1
        cells, weight = tally(rule.cover, self.patterns, sample.y, sample.weights, len(self.counts))
        if weight < sample.min_weight:
            return cells, -math.inf, np.zeros(drivers + 1), 1.0
        counts = np.concatenate([self.counts - cells[0], cells[0]])
        sums = np.concatenate([self.sums - cells[1], cells[1]])
        return cells, *self._fitted(counts, sums, drivers)

    def trials(self) -> list["Trial"]:
        """Each driver, given the others."""
        return [self.without(index).trial(rule) for index, rule in enumerate(self.rules)]


@dataclass(frozen=True, eq=False)
class Trial:
    """One rule, fitted together with the other drivers."""

    others: Model
    rule: Rule
    cells: Floats
    """The rule's rows, their sum and their sum of squares, in each cell of the others."""
    likelihood: float
    effects: Floats
    stacking: float

    @property
    def gain(self) -> float:
        return self.likelihood - self.others.likelihood

    def score(self, price: float) -> float:
        """What the rule adds, less its penalty. It earns its place if this is positive."""
        return self.gain / price - self.rule.penalty

    @cached_property
    def p_value(self) -> float:
        """The corrected chance of so high a mean if y were shuffled within the others' cells."""
        others, (counts, sums, _) = self.others, self.cells
        chances = counts / np.maximum(others.counts, 1)
        excess = float(np.sum(sums - chances * others.sums))
        # Below this, all that is left of an exact fit is rounding.
        if excess <= VARIANCE_FLOOR * counts.sum():
            return 1.0
        return corrected(others.atoms.log_p(chances, excess), self.rule.cost)

    @property
    def price(self) -> float:
        """What the rule's conditions must buy: more than noise, and a fair part of its gain."""
        return max(self.noise_price, _PRICE_PER_GAIN * self.gain)

    @cached_property
    def noise_price(self) -> float:
        """Dearer where the rule's rows are noisier than the model takes every row to be."""
        sample = self.others.sample
        if sample.is_boolean:
            return self.others.price
        counts, sums, squares = self.cells
        inside = self._predictions[1]
        variance = float(np.sum(squares - 2 * inside * sums + inside**2 * counts) / counts.sum())
        return self.others.price * max(1.0, variance / self._variance)

    @cached_property
    def forces(self) -> Forces:
        """How each row would take to being covered, at the effects fitted here."""
        sample, (outside, inside) = self.others.sample, self._predictions
        step = (inside - outside) / self._variance
        low, high = _means(sample, outside), _means(sample, inside)
        return Forces(
            sample.y, sample.weights, self.others.patterns, step, low, step * (high - low)
        )

    @cached_property
    def _predictions(self) -> Floats:
        """For each cell of the other drivers: outside the rule, and inside."""
        return predictions(self.effects, self.stacking).reshape(2, -1)

    @property
    def _variance(self) -> float:
        sample = self.others.sample
        return 1.0 if sample.is_boolean else math.exp(-2 * self.likelihood / len(sample))


def _means(sample: Sample, predicted: Floats) -> Floats:
    return 1 / (1 + np.exp(-predicted)) if sample.is_boolean else predicted


def best_of(trials: Sequence[Trial], price: float) -> Trial:
    """Of equals, the first."""
    scores = [trial.score(price) for trial in trials]
    return next(
        trial for trial, score in zip(trials, scores, strict=True) if score >= max(scores) - TIE
    )
