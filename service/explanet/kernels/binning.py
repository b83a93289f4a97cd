"""Equal-frequency bins over the counts of sorted, distinct values."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import kernel


@kernel
def equal_frequency_edges(counts: NDArray[np.int64], bins: int) -> NDArray[np.int64]:
    """Where each bin starts, and where the last one ends.

    A value that would fill a bin gets one to itself, and the other values share the rest. So rare
    values stay apart from a dominant one, at the price of up to twice as many bins as asked for.

    >>> equal_frequency_edges(np.array([90, 3, 2, 2, 3]), 3).tolist()
    [0, 1, 3, 5]
    """
    mass, slots, heavy_from = counts.sum(), bins, counts.sum() + 1
    while slots > 1:
        heaviest, copies = 0, 0
        for count in counts:
            if heaviest <= count < heavy_from:
                copies = copies + 1 if count == heaviest else 1
                heaviest = count
        if heaviest == 0 or heaviest * slots < mass:
            break
        mass, slots, heavy_from = mass - heaviest * copies, max(slots - copies, 1), heaviest

    edges = np.zeros(2 * bins + 2, np.int64)
    used, light, filled, is_open, is_full = 1, 0, 0, False, False
    for index, count in enumerate(counts):
        if count == 0:
            continue
        if is_open and (is_full or count >= heavy_from):
            edges[used] = index
            used += 1
        is_open, is_full = True, count >= heavy_from
        if not is_full:
            light += count
            is_full = light * slots // mass > filled
            filled = light * slots // mass
    edges[used] = len(counts)
    return edges[: used + 1]
