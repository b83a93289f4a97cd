"""Every row's density in up to three columns, in time that is linear in the rows.

The grids count a row as its own neighbour, which adds 1 to its density.
"""

from collections.abc import Sequence
from math import exp, pi, prod, sqrt
from typing import NamedTuple

import numpy as np

from explanet.kernels.densities import Floats, Indices
from explanet.kernels.grids import blur, gather, spread
from explanet.subspaces.density.space import Space

AXES = 3

COARSE_SPACING, COARSE_NODES, BLUR_REACH = 0.7, 96, 6
BLUR_TAPS = np.exp(-((COARSE_SPACING * np.arange(BLUR_REACH + 1)) ** 2))
FINE_NODES = {1: 65_536, 2: 2_048, 3: 256}
"""Per axis, by the number of axes."""
FINE_REACH = 6.0
"""Rows that are further apart add less than 3e-16 to each other's density."""


class Mesh(NamedTuple):
    spacing: float
    run: int
    """How many nodes a row touches on each axis."""
    truncation: float
    """The error per axis and neighbour from ending that run."""

    @property
    def ripple(self) -> float:
        """The relative error per axis from summing over nodes in place of integrating."""
        return 2.01 * exp(-((pi / self.spacing) ** 2) / 4)


MEDIUM, FINE = Mesh(0.7, 8, 5e-7), Mesh(0.4, 16, 2e-9)
"""They give densities to about two and six digits."""


class Axis(NamedTuple):
    nodes: int
    firsts: Indices
    weights: Floats


class Estimates(NamedTuple):
    densities: Floats
    errors: Floats
    """Bounds on the absolute errors. They are infinite for rows off the grid."""


class Grids:
    def __init__(self, space: Space) -> None:
        self._space = space
        self._rows = np.arange(space.neighbours)
        self._flat = Axis(1, np.zeros_like(self._rows), np.ones((space.neighbours, 1)))
        self._coarse = [self._coarse_axis(column) for column in range(len(space.values))]

    def coarse_cells(self, subspace: Sequence[int]) -> int:
        return prod(self._coarse[column].nodes for column in subspace)

    def upper_bounds(self, subspace: Sequence[int]) -> Floats:
        """At least 1 + each row's density, and about 1.2 times too high per column.

        The exponent of the kernel between two rows is at most the weighted mean of that between
        their nodes, plus a term that the weights carry. Jensen's inequality does the rest.
        """
        axes = [self._coarse[column] for column in subspace]
        grid, firsts, weights = self._spread(axes, self._rows)
        blurred = grid
        for axis in axes:
            # Each pass also moves the blurred axis to the back.
            blurred = blur(blurred.reshape(axis.nodes, -1), BLUR_TAPS)
        bounds = gather(blurred.reshape(grid.shape), self._rows, firsts, weights)
        return bounds + 1e-9 * len(bounds)  # for what lies past the blur's reach

    def estimates(self, subspace: Sequence[int], mesh: Mesh) -> Estimates:
        """Each row's density, and how far off it may be.

        The kernel is the convolution of two narrower ones, so spreading the rows with one and
        reading back with the other gives it.
        """
        size, count = len(subspace), len(self._rows)
        span = (FINE_NODES[size] - FINE.run) * FINE.spacing
        axes, on_grid, is_clear = [], np.ones(count, bool), np.ones(count, bool)
        for column in subspace:
            places = self._places(column, span)
            on_grid &= (places >= 0) & (places <= span)
            # A row near an edge misses its neighbours beyond it, if there are any.
            is_clear &= (places >= FINE_REACH) | (places.min() >= 0)
            is_clear &= (places <= span - FINE_REACH) | (places.max() <= span)
            axes.append(_fine_axis(np.clip(places, 0, span), mesh))
        # In the grid's order, one row finds the nodes of the last still in the cache.
        order = np.argsort(
            np.ravel_multi_index([axis.firsts for axis in axes], [axis.nodes for axis in axes])
        )
        rows = order[on_grid[order]]
        grid, firsts, weights = self._spread(axes, rows)
        readings = gather(grid, rows, firsts, weights)
        lost = size * mesh.truncation * count
        errors = (readings + lost) / (1 - mesh.ripple) ** size - readings
        return Estimates(readings - 1, np.where(is_clear & on_grid, errors, np.inf))

    def _places(self, column: int, span: float) -> Floats:
        """The rows' places on an axis that runs from 0 to `span`, laid over the column's middle."""
        values = self._space.values[column]
        with np.errstate(over="ignore"):
            places = (values - np.median(values)) * self._space.stretch[column]
        return np.asarray(places - max(places.min(), min(-span / 2, places.max() - span)))

    def _coarse_axis(self, column: int) -> Axis:
        span = (COARSE_NODES - 2) * COARSE_SPACING
        # Clipping only brings rows closer together, so the bounds hold.
        past, firsts = np.modf(np.clip(self._places(column, span), 0, span) / COARSE_SPACING)
        lift = np.exp(COARSE_SPACING**2 * past * (1 - past))
        weights = np.column_stack([(1 - past) * lift, past * lift])
        return Axis(int(firsts.max()) + 2, firsts.astype(np.intp), weights)

    def _spread(
        self, axes: list[Axis], rows: Indices
    ) -> tuple[Floats, tuple[Indices, ...], tuple[Floats, ...]]:
        shape, firsts, weights = zip(*[self._flat] * (AXES - len(axes)), *axes, strict=True)
        grid = np.zeros(shape)
        spread(grid, rows, firsts, weights)
        return grid, firsts, weights


def _fine_axis(places: Floats, mesh: Mesh) -> Axis:
    past, firsts = np.modf(places / mesh.spacing)
    weights = np.subtract.outer(past, np.arange(mesh.run) - (mesh.run // 2 - 1))
    weights *= weights
    weights *= -2 * mesh.spacing**2
    np.exp(weights, out=weights)
    weights *= sqrt(2 * mesh.spacing / sqrt(pi))
    return Axis(int(firsts.max()) + mesh.run, firsts.astype(np.intp), weights)
