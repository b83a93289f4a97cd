"""One step of the published search, which cuts numbers anew inside each subgroup."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.binning import equal_frequency_edges
from explanet.kernels.runtime import kernel

Integers = NDArray[np.int64]


@kernel
def extensions(
    ranks: NDArray[np.int32],
    units: Integers,
    rows: Integers,
    axes: Integers,
    named: Integers,
    bins: Integers,
    min_size: int,
) -> Integers:
    """Axis, start rank, stop rank, size and total of each condition that narrows `rows`.

    An axis with zero `bins` offers each level. Ranks from `named` on are never offered.
    """
    found = np.empty((np.where(bins > 0, 2 * bins + 1, named).sum(), 5), np.int64)
    counts, totals = np.empty((2, named.max() + 2), np.int64)
    used = 0
    for axis in axes:
        width = named[axis]
        counts[: width + 2], totals[: width + 2] = 0, 0
        for row in rows:
            counts[ranks[axis, row]] += 1
            totals[ranks[axis, row]] += units[row]
        is_cut = bins[axis] > 0
        edges = (
            equal_frequency_edges(counts[:width], bins[axis]) if is_cut else np.arange(width + 1)
        )
        for index in range(len(edges) - 1):
            start, stop = edges[index], edges[index + 1]
            size = counts[start:stop].sum()
            if min_size <= size < len(rows):
                found[used, 0], found[used, 1], found[used, 2] = axis, start, stop
                found[used, 3], found[used, 4] = size, totals[start:stop].sum()
                used += 1
    return found[:used]
