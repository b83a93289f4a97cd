"""Rows to sums: for each set of columns, a count and a total per combination of bins."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.lanes import add_at
from explanet.kernels.runtime import kernel

_BLOCK = 2048


@kernel
def add_histograms(
    codes: NDArray[np.uint8],
    units: NDArray[np.int64],
    widths: NDArray[np.int64],
    sets: NDArray[np.int64],
    offsets: NDArray[np.int64],
    cells: NDArray[np.int64],
) -> None:
    """Add each row to its cell of each set. A cell is a pair: rows, and their sum of units.

    `codes[column, row]` is a bin below `widths[column]`. A set's cells start at its offset, in
    row-major order.
    """
    places = np.empty(_BLOCK, np.uint32)
    for index in range(len(sets)):
        own = cells[offsets[index] : offsets[index + 1]]
        for start in range(0, len(units), _BLOCK):
            block = units[start : start + _BLOCK]
            rows = len(block)
            places[:] = 0
            for column in sets[index]:
                width, bins = np.uint32(widths[column]), codes[column, start : start + rows]
                for row in range(rows):
                    places[row] = places[row] * width + bins[row]
            for row in range(rows):
                add_at(own, 2 * np.int64(places[row]), (1, block[row]))
