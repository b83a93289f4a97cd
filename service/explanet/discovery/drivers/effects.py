"""Each driver's effect with the others held fixed: least squares on the covers, over all rows."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.covers.bitmaps import Covers, total_over_covers
from explanet.covers.population import Population
from explanet.kernels.bitmaps import conjunctions
from explanet.kernels.fitting import divide
from explanet.model.description import Description
from explanet.model.metric import Floats, Metric

_Z_95 = 1.959964


class Effects(NamedTuple):
    """One value per driver. Effects are in the target's units and carry its sign."""

    size: Floats
    effect: Floats
    effect_low: Floats
    effect_high: Floats
    explained_share: Floats
    variance_share: Floats

    @property
    def total(self) -> float:
        """How much of the target's sum the effects account for."""
        return abs(float(self.effect @ self.size))

    def are_trifles(self, rows: int) -> NDArray[np.bool]:
        """Small beside both the other drivers and the noise."""
        variances = ((self.effect_high - self.effect) / _Z_95) ** 2
        return (self.explained_share < 0.03) & (self.effect**2 < 0.004 * rows * variances)


def measure_effects(population: Population, drivers: Sequence[Description]) -> Effects:
    metric = population.metric
    measure = partial(_cell_sums, metric)
    counts, sums, squares = total_over_covers(population, drivers, measure, "Fitting effects")
    cells = np.flatnonzero(counts)
    counts, sums, squares = counts[cells], sums[cells], squares[cells]
    design = np.column_stack([cells[:, None] >> np.arange(len(drivers)) & 1, np.ones(len(cells))])
    inverse = np.linalg.pinv(design.T * counts @ design, hermitian=True)
    coefficients = inverse @ design.T @ sums

    # Segments differ in spread, so the errors are heteroscedasticity-consistent (HC3).
    fitted, leverage = design @ coefficients, np.sum(design @ inverse * design, axis=1)
    residual_squares = np.maximum(squares - 2 * fitted * sums + counts * fitted**2, 0)
    spread = design.T * (residual_squares / np.maximum(1 - leverage, 1e-6) ** 2) @ design
    margins = _Z_95 * metric.sd * np.sqrt(np.maximum(np.diag(inverse @ spread @ inverse), 0))[:-1]

    slopes, sizes = coefficients[:-1], (counts @ design)[:-1]
    effects = metric.scale.sign * metric.sd * slopes
    return Effects(
        sizes,
        effects,
        effects - margins,
        effects + margins,
        slopes * sizes / (slopes @ sizes or 1.0),
        slopes * (sums @ design)[:-1] / squares.sum(),
    )


def _cell_sums(metric: Metric, covers: Covers) -> Floats:
    """Rows, and their sums of the standardised target and its square, per pattern of drivers."""
    y = (covers.units - metric.mean_units) / metric.sd_units
    patterns, _, _ = divide(conjunctions(covers.conditions, covers.members), y)
    cells = 1 << len(covers.members)
    return np.array([np.bincount(patterns, power, cells) for power in (None, y, y * y)], float)
