"""Means and standard deviations of covers, for display.

Fixed point is exact but has one step size, so a huge value elsewhere in the table would blur
them. Floats measured from the median do not mind.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from explanet.covers.bitmaps import Covers, total_over_covers
from explanet.covers.population import Population
from explanet.kernels.bitmaps import cover_moments
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers


@dataclass(frozen=True)
class Moments:
    sizes: Integers
    totals: Integers
    median: float
    sums: Floats
    """The `power_sums` over all rows."""

    @property
    def means(self) -> Floats:
        """NaN for an empty cover."""
        return self.median + self._per_row(self.sums[:, 0])

    @property
    def standard_deviations(self) -> Floats:
        variances = self._per_row(self.sums[:, 1]) - self._per_row(self.sums[:, 0]) ** 2
        return np.sqrt(np.maximum(variances, 0))

    def _per_row(self, sums: Floats) -> Floats:
        return sums / np.where(self.sizes > 0, self.sizes, np.nan)


def power_sums(median: float, covers: Covers) -> Floats:
    """For each cover, the sum of the target less its median, and of the square of that."""
    return cover_moments(covers.conditions, covers.members, covers.values - median)


def means_of(
    population: Population, descriptions: Sequence[Description], sizes: Integers, totals: Integers
) -> Floats:
    """From the totals where they are fine enough, which spares a pass over the rows."""
    scale, median = population.scale, population.distribution.median
    means = scale.origin + scale.sign * scale.unit * (totals / sizes)
    if scale.is_stepped or not np.any(np.abs(means) * 1e-9 < scale.unit):
        return means
    sums = total_over_covers(population, descriptions, partial(power_sums, median), "Measuring")
    return Moments(sizes, totals, median, sums).means
