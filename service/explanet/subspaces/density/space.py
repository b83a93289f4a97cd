"""The table as the kernels see it: column by column, with a bandwidth for each."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.densities import Floats, Indices, log_sums
from explanet.subspaces.answers import Points

LARGEST_EXPONENT = 400
"""Columns are scaled to about 2^400: squares stay finite, and small values keep their digits."""


class Space(NamedTuple):
    values: Floats
    """One line per column."""
    stretch: Floats
    """1 / (bandwidth * sqrt 2), which makes the kernel exp(-squared distance)."""
    neighbours: int
    """A density sums over this many rows, the first ones."""

    def log_densities(self, subspace: Indices, rows: Indices) -> Floats:
        return log_sums(self.values, self.stretch, self.neighbours, subspace, rows)


def whole_space(points: Points) -> Space:
    return _space(points, np.arange(len(points)), len(points))


def sampled_space(
    points: Points, rows: Indices, neighbours: int, seed: int
) -> tuple[Space, Indices]:
    """A sample in random order followed by the rest of `rows`, and where each of `rows` went.

    Shuffling the table does not change the sample.
    """
    hashes = _row_hashes(points)
    by_content = np.argsort(hashes)
    drawn = np.random.default_rng(seed).choice(len(points), neighbours, replace=False)
    # The first of several equal rows stands for them all.
    asked = np.searchsorted(hashes, hashes[rows], sorter=by_content)
    kept = np.concatenate([drawn, np.setdiff1d(asked, drawn)])
    order = np.argsort(kept)
    places = order[np.searchsorted(kept, asked, sorter=order)]
    return _space(points, by_content[kept], neighbours), places


def _space(points: Points, kept: Indices, neighbours: int) -> Space:
    values, spreads = np.empty((points.shape[1], len(kept))), np.empty(points.shape[1])
    for index, column in enumerate(points.T):
        # A power of two changes no digit, so equal differences stay equal.
        scaled = np.ldexp(column, LARGEST_EXPONENT - np.frexp(np.abs(column).max())[1])
        values[index], spreads[index] = scaled[kept], _spread(scaled)
    bandwidths = 1.06 * spreads * neighbours**-0.2  # Härdle's rule
    return Space(values, 1 / np.maximum(bandwidths * np.sqrt(2), 1e-300), neighbours)


def _spread(column: Floats) -> float:
    low, high = np.quantile(column, [0.25, 0.75])
    deviation = column.std(ddof=1)
    return float(min(deviation, (high - low) / 1.34) if high > low else deviation)


def _row_hashes(points: Points) -> NDArray[np.uint64]:
    hashes = np.zeros(len(points), np.uint64)
    for column in points.T:
        hashes ^= (column + 0.0).view(np.uint64)  # Adding 0 turns -0 into 0.
        for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(multiplier)
    return hashes
