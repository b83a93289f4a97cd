"""The target as whole numbers, so that every sum is exact.

Sums of floats depend on the order of the rows, and a difference in the last bit is enough to
swap two tied subgroups. Sums of integers do not, on one machine or many.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Summand = Callable[[Integers], Integers]

_MOST_STEPS = 1_000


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

    @classmethod
    def of(cls, distinct: Floats, rows: int, sign: int = 1) -> Self:
        """From the ascending values. Evenly spaced ones, such as ratings, count in their steps.

        Otherwise rescaling them would round 1 + 3 and 2 + 2 apart, and break ties anew.
        """
        low, high = float(distinct[0]), float(distinct[-1])
        offsets, gap = distinct - low, float(np.diff(distinct).min())
        if high - low <= _MOST_STEPS * gap:
            step = (high - low) / round((high - low) / gap)
            errors = np.abs(offsets - np.rint(offsets / step) * step)
            if errors.max() <= min(4 * math.ulp(max(-low, high)), step / 1000):
                return cls(low, high, sign, step)
        return cls.spanning(low, high, rows, sign)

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

    @property
    def is_stepped(self) -> bool:
        """Whether the units are the target's own steps, so that nothing is rounded."""
        return self.most_units <= _MOST_STEPS

    @property
    def is_binary(self) -> bool:
        return self.most_units == 1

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
        return cls.summed(scale, len(units), lambda term: int(term(units).sum()))

    @classmethod
    def summed(cls, scale: Scale, rows: int, add_up: Callable[[Summand], int]) -> Self:
        """`add_up` sums a function of the units over all rows."""
        mean = add_up(np.positive) / rows
        unit = fixed_point_unit(float(scale.most_units) ** 2, rows)
        squares = add_up(lambda units: np.rint((units - mean) ** 2 / unit).astype(np.int64))
        return cls(scale, rows, mean, math.sqrt(squares * unit / max(rows - 1, 1)))

    @property
    def mean(self) -> float:
        return self.scale.origin + self.scale.sign * self.mean_units * self.scale.unit

    @property
    def sd(self) -> float:
        return self.sd_units * self.scale.unit

    def excess(self, sizes: Integers, totals: Integers) -> Floats:
        """Each cover's sum of target minus mean, negated if low means are sought."""
        return (totals - sizes * self.mean_units) * self.scale.unit


def smallest_size(rows: int, min_support: float) -> int:
    # The allowance keeps 0.07 * 100 = 7.000000000000001 from asking for 8 rows.
    return max(1, math.ceil(min_support * rows - 1e-9))
