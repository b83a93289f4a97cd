"""The model behind the drivers, fitted to the cells that their covers form.

A cell's pattern has one bit per driver. Its prediction is the baseline, plus the largest effect
among its drivers, plus a share `stacking` of their other effects. Effects add up if that share
is 1, and the strongest alone counts if it is 0. A Boolean target is predicted in log-odds.
"""

import math

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.lanes import add_at
from explanet.kernels.runtime import inline, kernel
from explanet.kernels.words import lowest_bit

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_STACKINGS = (1.0, 0.7, 0.4, 0.0)
# Keeps log-odds finite where a cell is pure, and the equations solvable where covers coincide.
_LOGIT_RIDGE, _LINEAR_RIDGE = 1e-2, 1e-7
# Noise is taken to be at least this share of the variance, so a perfect fit has a likelihood.
VARIANCE_FLOOR = 1e-6


@kernel
def tally(
    cover: NDArray[np.uint64], patterns: NDArray[np.uint16], y: Floats, weights: Floats, cells: int
) -> tuple[Floats, float]:
    """The cover's rows, their sum and their sum of squares, per pattern; and its total weight."""
    sums, weight = np.zeros((cells, 4)), 0.0
    for position in range(len(cover)):
        word = cover[position]
        while word:
            row = np.uint64(64 * position + lowest_bit(word))
            add_at(sums, 4 * np.int64(patterns[row]), (1.0, y[row], y[row] * y[row], 0.0))
            weight += weights[row]
            word &= word - np.uint64(1)
    return sums.T[:3], weight


@kernel
def divide(covers: NDArray[np.uint64], y: Floats) -> tuple[NDArray[np.uint16], Floats, Floats]:
    """Each row's pattern, and each pattern's rows and their sum."""
    patterns = np.zeros(64 * covers.shape[1], np.uint16)
    for driver in range(len(covers)):
        for position in range(covers.shape[1]):
            word = covers[driver, position]
            while word:
                patterns[np.uint64(64 * position + lowest_bit(word))] |= 1 << driver
                word &= word - np.uint64(1)
    counts, sums = np.zeros(1 << len(covers)), np.zeros(1 << len(covers))
    for row in range(len(y)):
        counts[patterns[row]] += 1
        sums[patterns[row]] += y[row]
    return patterns[: len(y)], counts, sums


@kernel
def fit(
    counts: Floats, sums: Floats, drivers: int, is_boolean: bool, stacking_cost: float
) -> tuple[float, Floats, float]:
    """The best log-likelihood, with its effects (none negative, the baseline last) and stacking.

    A real target must have mean 0 and variance 1. Effects that do not simply add up have to fit
    better by `stacking_cost`.
    """
    patterns = np.flatnonzero(counts)
    effects, best_effects = np.zeros(drivers + 1), np.zeros(drivers + 1)
    if is_boolean:
        effects[drivers] = math.log(sums.sum() / (counts.sum() - sums.sum()))
    best, best_stacking = -math.inf, 1.0
    for stacking in _STACKINGS:
        for _ in range(40 if is_boolean else 5):
            moved = _newton_step(patterns, counts, sums, effects, stacking, is_boolean)
            likelihood = _log_likelihood(patterns, counts, sums, effects, stacking, is_boolean)
            likelihood -= stacking_cost if stacking < 1 else 0.0
            if likelihood > best:
                best, best_stacking, best_effects = likelihood, stacking, effects.copy()
            if moved < 1e-5:
                break
        if drivers < 2:
            break
    return best, best_effects, best_stacking


@kernel
def predictions(effects: Floats, stacking: float) -> Floats:
    """For every pattern, before any link."""
    shares, predicted = np.empty(len(effects)), np.empty(1 << (len(effects) - 1))
    for pattern in range(len(predicted)):
        predicted[pattern] = _predict(pattern, effects, stacking, shares)
    return predicted


@inline
def _predict(pattern: int, effects: Floats, stacking: float, shares: Floats) -> float:
    """Also writes how much counts of the baseline, and of each effect in the pattern."""
    baseline = strongest = len(effects) - 1
    members, total, largest = np.uint64(pattern), 0.0, -math.inf
    while members:
        driver = lowest_bit(members)
        shares[driver], total = stacking, total + effects[driver]
        if effects[driver] > largest:
            strongest, largest = driver, effects[driver]
        members &= members - np.uint64(1)
    shares[strongest] = shares[baseline] = 1.0
    return float(effects[baseline] + (largest + stacking * (total - largest) if pattern else 0.0))


@kernel
def _log_likelihood(
    patterns: Integers,
    counts: Floats,
    sums: Floats,
    effects: Floats,
    stacking: float,
    is_boolean: bool,
) -> float:
    shares, total, rows = np.empty(len(effects)), 0.0, 0.0
    for pattern in patterns:
        predicted, count = _predict(pattern, effects, stacking, shares), counts[pattern]
        loss = math.log1p(math.exp(predicted)) if is_boolean else predicted * predicted / 2
        total, rows = total + sums[pattern] * predicted - count * loss, rows + count
    if not is_boolean:
        return -rows / 2 * math.log(max(1 - 2 * total / rows, 0.0) + VARIANCE_FLOOR)
    for driver in range(len(effects) - 1):
        total -= _LOGIT_RIDGE * effects[driver] ** 2 / 2
    return total


@kernel
def _newton_step(
    patterns: Integers,
    counts: Floats,
    sums: Floats,
    effects: Floats,
    stacking: float,
    is_boolean: bool,
) -> float:
    """Improve `effects` in place, and return the largest move."""
    size, ridge = len(effects), _LOGIT_RIDGE if is_boolean else _LINEAR_RIDGE
    shares, system = np.empty(size), np.zeros((size, size + 1))
    for pattern in patterns:
        mean, curvature = _predict(pattern, effects, stacking, shares), counts[pattern]
        if is_boolean:
            mean = 1 / (1 + math.exp(-mean))
            curvature *= mean * (1 - mean) + 1e-12
        members = np.uint64(pattern | 1 << size - 1)
        while members:
            one, others = lowest_bit(members), members
            system[one, size] += shares[one] * (sums[pattern] - counts[pattern] * mean)
            while others:
                other = lowest_bit(others)
                system[one, other] += shares[one] * shares[other] * curvature
                others &= others - np.uint64(1)
            members &= members - np.uint64(1)
    for driver in range(size - 1):
        for other in range(driver + 1, size):
            system[other, driver] = system[driver, other]
        system[driver, driver] += ridge
        system[driver, size] -= ridge * effects[driver]

    steps = _solve(system)
    for _ in range(size - 1):
        lowest, lowest_effect = 0, 0.0
        for driver in range(size - 1):
            if effects[driver] + steps[driver] < lowest_effect:
                lowest, lowest_effect = driver, effects[driver] + steps[driver]
        if lowest_effect > -1e-12:
            break
        # Its equation gives way to one that holds it at zero.
        for column in range(size):
            system[lowest, column] = column == lowest
        system[lowest, size] = -effects[lowest]
        steps = _solve(system)

    largest = 0.0
    for step in steps:
        largest = max(largest, abs(step))
    damping = 2 / largest if is_boolean and largest > 2 else 1.0
    for index in range(size):
        effects[index] += damping * steps[index]
    return largest


@inline
def _solve(system: Floats) -> Floats:
    """Gauss-Jordan elimination. A dozen unknowns are too few to be worth a call to LAPACK."""
    work, size = system.copy(), len(system)
    for pivot in range(size):
        for row in range(size):
            factor = work[row, pivot] / work[pivot, pivot] if row != pivot else 0.0
            for column in range(pivot, size + 1):
                work[row, column] -= factor * work[pivot, column]
    solution = np.empty(size)
    for row in range(size):
        solution[row] = work[row, size] / work[row, row]
    return solution
