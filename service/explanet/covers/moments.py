"""Means and standard deviations of covers, for display.

Fixed point is exact but has one step size, so a huge value elsewhere in the table would blur
them. Floats measured from the median do not mind.
"""

from collections.abc import Sequence

import numpy as np

from explanet.covers.bitmaps import Covers, covers_by_partition
from explanet.covers.population import Population
from explanet.kernels.bitmaps import cover_sizes, cover_sums
from explanet.model.description import Description
from explanet.model.metric import Floats, Integers


class Moments:
    """Sums over the partitions added so far."""

    def __init__(self, population: Population, count: int) -> None:
        self._median = population.median
        self.sizes, self.totals = np.zeros((2, count), np.int64)
        self._sums, self._squares = np.zeros((2, count))

    def add(self, covers: Covers) -> None:
        conditions, members, units, values = covers
        self.sizes += cover_sizes(conditions, members)
        self.totals += cover_sums(conditions, members, units)
        self._sums += cover_sums(conditions, members, values - self._median)
        self._squares += cover_sums(conditions, members, (values - self._median) ** 2)

    @property
    def means(self) -> Floats:
        """NaN for an empty cover."""
        return self._median + self._per_row(self._sums)

    @property
    def standard_deviations(self) -> Floats:
        variances = self._per_row(self._squares) - self._per_row(self._sums) ** 2
        return np.sqrt(np.maximum(variances, 0))

    def _per_row(self, sums: Floats) -> Floats:
        return sums / np.where(self.sizes > 0, self.sizes, np.nan)


def means_of(
    population: Population, descriptions: Sequence[Description], sizes: Integers, totals: Integers
) -> Floats:
    """From the totals where they are fine enough, which spares a pass over the rows."""
    scale = population.scale
    means = scale.origin + scale.sign * scale.unit * (totals / sizes)
    if scale.is_stepped or not np.any(np.abs(means) * 1e-9 < scale.unit):
        return means
    moments = Moments(population, len(descriptions))
    for covers in covers_by_partition(population, descriptions, "Measuring subgroups"):
        moments.add(covers)
    return moments.means
