"""Each column's sd in two classes, for values of any magnitude."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.likelihoods import Floats

BORROWED_SHARE = 0.01
"""A column that is constant in one class gets this share of its sd over both."""
CELLS_AT_ONCE = 1 << 20


class Spread(NamedTuple):
    """The sd of some columns in one class."""

    columns: NDArray[np.intp]
    factors: Floats
    """Powers of two that bring the values near 1, where their squares are safe."""
    sd: Floats
    """Of the values times `factors`."""
    log_variances: Floats
    """In the units that likelihoods are stated in."""


class _Moments(NamedTuple):
    """Of the values times `factors`."""

    factors: Floats
    mean: Floats
    squares: Floats
    """The sum of squared deviations: exactly 0 for a constant column."""

    @classmethod
    def of(cls, rows: Floats) -> Self:
        low, high = rows.min(axis=0), rows.max(axis=0)
        _, exponents = np.frexp(np.maximum(np.maximum(-low, high), 2.0**-1000))
        factors = np.ldexp(1.0, -np.minimum(exponents, 1000))
        origin = low * factors
        parts = np.array_split(rows, 1 + rows.size // CELLS_AT_ONCE)
        mean = sum((part * factors - origin).sum(axis=0) for part in parts) / len(rows)
        squares = sum(np.square(part * factors - origin - mean).sum(axis=0) for part in parts)
        return cls(factors, origin + mean, np.asarray(squares))

    def rescaled(self, factors: Floats) -> "_Moments":
        ratio = factors / self.factors
        return _Moments(factors, self.mean * ratio, self.squares * ratio**2)


def spreads(like: Floats, unlike: Floats, *, standardise: bool) -> tuple[Spread, Spread]:
    """The spread of each class, in the columns that are not constant over both."""
    classes = _Moments.of(like), _Moments.of(unlike)
    common = np.minimum(classes[0].factors, classes[1].factors)
    one, other = (each.rescaled(common) for each in classes)
    rows = len(like) + len(unlike)
    between = (one.mean - other.mean) ** 2 * (len(like) * len(unlike) / rows)
    pooled = np.sqrt((one.squares + other.squares + between) / (rows - 1))
    columns = np.flatnonzero(pooled)

    def spread(moments: _Moments, count: int) -> Spread:
        varies = moments.squares > 0
        factors = np.where(varies, moments.factors, common)[columns]
        sd = np.where(varies, np.sqrt(moments.squares / (count - 1)), BORROWED_SHARE * pooled)
        log_sd = np.log(sd[columns]) - np.log(factors)
        if standardise:
            log_sd -= np.log(pooled[columns]) - np.log(common[columns])
        return Spread(columns, factors, sd[columns], 2 * log_sd)

    return spread(classes[0], len(like)), spread(classes[1], len(unlike))
