"""How unlikely a sum is for a random subset of rows, also when the values are skewed or rare."""

import math

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import kernel

Floats = NDArray[np.float64]


@kernel
def log_tail(values: Floats, counts: Floats, chances: Floats, total: float) -> float:
    """log P(sum >= total), if each of `counts[i]` rows adds `values[i]` with `chances[i]`.

    The sum's mean must be zero. This is Barndorff-Nielsen's saddlepoint formula, and Chernoff's
    bound where that is lower, as it is near the largest possible sum.
    """
    variance = _cumulants(values, counts, chances, 0.0)[2]
    if variance <= 0 or total <= 1e-3 * math.sqrt(variance):
        return 0.0
    low, high, tilt = 0.0, math.inf, total / variance
    for _ in range(60):
        cumulant, mean, variance = _cumulants(values, counts, chances, tilt)
        exponent, spread = tilt * total - cumulant, tilt * math.sqrt(variance)
        if (total - mean) ** 2 <= 1e-10 * variance or abs(total - mean) <= 1e-11 * total:
            break
        low, high = (tilt, high) if mean < total else (low, tilt)
        newton = tilt + (total - mean) / variance
        tilt = newton if low < newton < min(high, 4 * tilt) else min((low + high) / 2, 4 * tilt)
    if exponent <= 0:
        return 0.0
    root = math.sqrt(2 * exponent)
    z = root + math.log(spread / root) / root
    if z > 30:
        return min(-z * z / 2 - math.log(z * math.sqrt(2 * math.pi)), -exponent)
    return min(math.log(math.erfc(z / math.sqrt(2)) / 2), -exponent)


@kernel
def _cumulants(
    values: Floats, counts: Floats, chances: Floats, tilt: float
) -> tuple[float, float, float]:
    """The sum's cumulant generating function at `tilt`, and its first two derivatives."""
    cumulant = mean = variance = 0.0
    for index in range(len(values)):
        value, count, chance = values[index], counts[index], chances[index]
        shift = max(tilt * value, 0.0)
        taken = chance * math.exp(tilt * value - shift)
        either = taken + (1 - chance) * math.exp(-shift)
        cumulant += count * (shift + math.log(either))
        mean += count * value * taken / either
        variance += count * value * value * taken / either * (1 - taken / either)
    return cumulant, mean, variance
