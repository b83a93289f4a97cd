"""A sample of rows that depends on their values and a seed, but not on their order."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.likelihoods import Floats


def sample_rows(rows: Floats, count: int | None, seed: int) -> NDArray[np.intp] | None:
    """The positions of `count` rows, or None for all."""
    if count is None or count >= len(rows):
        return None
    hashes = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        hashes = (hashes ^ column.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    # The hashes only fix an order. Taking the lowest would take equal rows all or none.
    return np.argsort(hashes)[np.random.default_rng(seed).choice(len(rows), count, replace=False)]
