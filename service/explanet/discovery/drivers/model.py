"""A set of drivers with its fit, and how good that is for what it costs to describe."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.drivers.sample import Sample, unpack
from explanet.discovery.significance import Atoms, corrected
from explanet.kernels.fitting import VARIANCE_FLOOR, fit, predictions, tally
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers

# Evidence counts as if no table told more than this many rows of a normal target. Otherwise
# millions of rows would pay for any condition, however little it mattered.
_ENOUGH_ROWS = 50_000
# Each condition pays this beyond its cost, which holds passengers to a few in a hundred drivers.
CONDITION_MARGIN = 1.5
# A condition costs about 8, so it must bring about a tenth of what its driver explains.
_PRICE_PER_GAIN = 0.015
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

    @property
    def penalty(self) -> float:
        return self.cost + CONDITION_MARGIN * len(self.clauses)


class Model:
    """Drivers, and the cells into which their covers divide the sample."""

    def __init__(self, sample: Sample, rules: Sequence[Rule] = ()) -> None:
        self.sample, self.rules = sample, tuple(rules)
        self.patterns = np.zeros(len(sample), np.uint16)
        for bit, rule in enumerate(rules):
            self.patterns |= unpack(rule.cover, len(sample)) * np.uint16(1 << bit)
        self.counts = np.bincount(self.patterns, minlength=1 << len(rules)).astype(float)
        self.sums = np.bincount(self.patterns, sample.y, len(self.counts)).astype(float)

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
        return fit(self.counts, self.sums, len(self.rules), self.sample.is_boolean, self.price)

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
    def _atoms(self) -> Atoms:
        return Atoms.of(self.deviations, self.patterns)

    def p_value(self, rule: Rule) -> float:
        """The corrected chance of so high a mean if y were shuffled within each cell."""
        counts, sums, _ = self._tally(rule)
        chances = counts / np.maximum(self.counts, 1)
        excess = float(np.sum(sums - chances * self.sums))
        # Below this, all that is left of an exact fit is rounding.
        is_real = excess > VARIANCE_FLOOR * counts.sum()
        return corrected(self._atoms.log_p(chances, excess), rule.cost) if is_real else 1.0

    def trial(self, rule: Rule) -> "Trial":
        """The fit with one more rule."""
        counts, sums, weight = self._tally(rule)
        if weight < self.sample.min_weight:
            return Trial(self, rule, -math.inf, np.zeros(len(self.rules) + 2), 1.0)
        counts = np.concatenate([self.counts - counts, counts])
        sums = np.concatenate([self.sums - sums, sums])
        return Trial(
            self, rule, *fit(counts, sums, len(self.rules) + 1, self.sample.is_boolean, self.price)
        )

    def _tally(self, rule: Rule) -> tuple[Floats, Floats, float]:
        return tally(
            rule.cover, self.patterns, self.sample.y, self.sample.weights, len(self.counts)
        )


@dataclass(frozen=True, eq=False)
class Trial:
    """One rule, fitted together with the other drivers."""

    others: Model
    rule: Rule
    likelihood: float
    effects: Floats
    stacking: float

    @property
    def gain(self) -> float:
        return self.likelihood - self.others.likelihood

    def score(self, price: float) -> float:
        """What the rule adds, less its penalty. It earns its place if this is positive."""
        return self.gain / price - self.rule.penalty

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
        rows = np.flatnonzero(unpack(self.rule.cover, len(sample)))
        residuals = sample.y[rows] - self._predictions[1][self.others.patterns[rows]]
        return self.others.price * max(1.0, float(np.mean(residuals**2)) / self._variance)

    def forces(self, rows: Integers) -> Floats:
        """How these rows would take to being covered, as `kernels.clauses` reads it."""
        sample, patterns = self.others.sample, self.others.patterns[rows]
        outside, inside = self._predictions
        step = (inside - outside) / self._variance
        low, high = _means(sample, outside), _means(sample, inside)
        forces = np.empty((len(rows), 3))
        forces[:, 0] = step[patterns] * (sample.y[rows] - low[patterns])
        forces[:, 1] = (step * (high - low))[patterns]
        forces[:, 2] = sample.weights[rows]
        return forces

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
