"""The target as whole numbers, so that every sum is exact.

Sums of floats depend on the order of the rows, and a difference in the last bit is enough to
swap two tied subgroups. Sums of integers do not, on one machine or many.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def fixed_point_unit(largest: float, rows: int) -> float:
    """The finest power of two at which `rows` values up to `largest` sum to less than 2**62."""
    bits = min(62 - rows.bit_length(), 52)
    return math.ldexp(1.0, math.frexp(largest)[1] - bits)


@dataclass(frozen=True)
class Scale:
    """Maps the target to non-negative units that grow in the direction sought."""

    low: float
    high: float
    sign: int
    unit: float

    @classmethod
    def spanning(cls, low: float, high: float, rows: int, sign: int = 1) -> Self:
        return cls(low, high, sign, fixed_point_unit(high - low, rows))

    @property
    def origin(self) -> float:
        """The value that has zero units."""
        return self.low if self.sign > 0 else self.high

    @property
    def zero_units(self) -> float:
        """Where a target of zero would lie."""
        return -self.sign * self.origin / self.unit

    @property
    def most_units(self) -> int:
        return round((self.high - self.low) / self.unit)

    def units(self, values: Floats) -> Integers:
        distance = np.abs(np.clip(values, self.low, self.high) - self.origin)
        return np.rint(distance / self.unit).astype(np.int64)


@dataclass(frozen=True)
class Metric:
    """The target over the whole population: what every subgroup is compared with."""

    scale: Scale
    rows: int
    mean_units: float
    sd_units: float

    @classmethod
    def of(cls, scale: Scale, units: Integers) -> Self:
        rows = len(units)
        mean = int(units.sum()) / rows
        squares = cls(scale, rows, mean, math.nan)
        variance = int(squares.squares(units).sum()) * squares.square_unit / max(rows - 1, 1)
        return cls(scale, rows, mean, math.sqrt(variance))

    @property
    def mean(self) -> float:
        return self.scale.origin + self.scale.sign * self.mean_units * self.scale.unit

    @property
    def sd(self) -> float:
        return self.sd_units * self.scale.unit

    @property
    def square_unit(self) -> float:
        return fixed_point_unit(float(self.scale.most_units) ** 2, self.rows)

    def squares(self, units: Integers) -> Integers:
        """Squared distances from the mean, in multiples of `square_unit`."""
        return np.rint((units - self.mean_units) ** 2 / self.square_unit).astype(np.int64)

    def excess(self, sizes: Integers, totals: Integers) -> Floats:
        """Each cover's sum of target minus mean, negated if low means are sought."""
        return (totals - sizes * self.mean_units) * self.scale.unit

    def min_size(self, min_support: float) -> int:
        # The allowance keeps 0.07 * 100 = 7.000000000000001 from asking for 8 rows.
        return max(1, math.ceil(min_support * self.rows - 1e-9))
