"""Sums of Gaussian kernels around one point, in many subspaces of one size.

The bandwidth depends on the subspace, so subspaces can share distances but not kernel factors.
A distance is kept as the mean of the columns' squared gaps, each in its own sd, weighted by the
columns' variances. That is dist2 over the total variance, and no choice of units overflows it.
"""

from math import exp, inf, log, log1p
from typing import Any

import numpy as np
from numba import float64
from numba.extending import intrinsic
from numpy.typing import NDArray

from explanet.kernels.exponential import LOG2_E, exp_negative
from explanet.kernels.runtime import inline, kernel

Floats = NDArray[np.float64]
Subspaces = NDArray[np.int32]
"""One line of column indices per subspace. Neighbours that begin alike share that work."""

BLOCK = 512
"""Rows at a time, so that the distances of every prefix stay in the cache."""
LOG_TINY = log(1e-250)
"""A sum below this may have lost terms to underflow."""
ROUGH_EXCESS = (-1e-9, log(1.0615))
"""The least and the most by which the log of a rough sum exceeds that of the exact one."""


@inline
def _shared_prefix(subspaces: Subspaces, one: int, other: int) -> int:
    """How many leading columns two subspaces have in common, short of the last."""
    length = 0
    while length < subspaces.shape[1] - 1 and subspaces[one, length] == subspaces[other, length]:
        length += 1
    return length


@kernel
def weigh(log_variances: Floats, subspaces: Subspaces) -> tuple[Floats, Floats]:
    """Per subspace, the weights that `add_kernels` takes, and the log of the total variance.

    At each column the weights are the shares of the variance so far that belong to the
    earlier columns and to this one.
    """
    count, size = subspaces.shape
    weights, log_totals = np.empty((count, size, 2)), np.empty(count)
    running = np.empty(size + 1)
    running[0] = -inf
    for s in range(count):
        shared = _shared_prefix(subspaces, s, s - 1) if s else 0
        for level in range(shared):
            weights[s, level, 0] = weights[s - 1, level, 0]
            weights[s, level, 1] = weights[s - 1, level, 1]
        for level in range(shared, size):
            earlier, own = running[level], log_variances[subspaces[s, level]]
            ratio = exp(-abs(earlier - own))
            larger = 1 / (1 + ratio)
            weights[s, level, 0] = larger if earlier > own else larger * ratio
            weights[s, level, 1] = larger * ratio if earlier > own else larger
            running[level + 1] = max(earlier, own) - log(larger)
        log_totals[s] = running[size]
    return weights, log_totals


def _emit_addition(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
    return builder.fadd(*arguments, flags=["reassoc"])


# An addition that may be reordered. A sum made with plain + is never vectorised.
_add: Any = intrinsic(lambda _, a, b: (float64(float64, float64), _emit_addition))


@inline
def _chord(x: float) -> float:
    """exp(-x) from above: the straight line between the powers of two on either side.

    Floats are laid out so that a biased exponent in fixed point, read as a float, is that line.
    """
    fixed_point = max(2.0**20 + 1023 - x * LOG2_E, 2.0**20 + 1)
    return float(np.int64(np.float64(fixed_point).view(np.int64) << 20).view(np.float64))


@inline
def _sum_of_kernels(distances: Floats, rate: float, shift: float, rough: bool) -> float:
    total = 0.0
    if rough:
        for row in range(len(distances)):
            total = _add(total, _chord(rate * (distances[row] - shift)))
    else:
        for row in range(len(distances)):
            total = _add(total, exp_negative(rate * (distances[row] - shift)))
    return total


@kernel
def add_kernels(
    gaps: Floats,
    rows: int,
    subspaces: Subspaces,
    weights: Floats,
    rate: float,
    rough: bool,
    enough: Floats,
    log_sums: Floats,
) -> None:
    """Add exp(-rate * distance) of the first `rows` rows to each subspace's sum, kept as a log.

    `gaps` has one line per column. A sum is left unfinished once it is past `enough`.
    A `rough` sum is several times faster, and good for bounds: see `ROUGH_EXCESS`.
    """
    count, size = subspaces.shape
    distances = np.zeros((size + 1, BLOCK))
    start = 0
    while start < rows:
        # Sums that can stop mostly do so early, so their blocks begin small.
        step = BLOCK if enough[0] == inf else min(BLOCK, max(start, 64))
        length = min(step, rows - start)
        previous = -1
        for s in range(count):
            if log_sums[s] > enough[s]:
                continue
            shared = _shared_prefix(subspaces, s, previous) if previous >= 0 else 0
            previous = s
            for level in range(shared, size):
                earlier, own = weights[s, level, 0], weights[s, level, 1]
                column = gaps[subspaces[s, level], start:]
                for row in range(length):
                    distances[level + 1, row] = earlier * distances[level, row] + own * column[row]
            whole = distances[size, :length]
            added = log(_sum_of_kernels(whole, rate, 0.0, rough))
            if max(added, log_sums[s]) < LOG_TINY:
                # Floats of one sign are ordered as their bits are, and integers vectorise.
                bits = whole.view(np.int64)
                least = bits[0]
                for row in range(length):
                    least = min(least, bits[row])
                nearest = float(np.int64(least).view(np.float64))
                added = log(_sum_of_kernels(whole, rate, nearest, rough)) - rate * nearest
            if log_sums[s] > -inf:
                added = max(added, log_sums[s]) + log1p(exp(-abs(added - log_sums[s])))
            log_sums[s] = added
        start += length
