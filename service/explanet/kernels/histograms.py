"""Rows to sums: for each set of columns, a count and a total per combination of bins."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.lanes import add_at
from explanet.kernels.runtime import THREADS, in_parallel, kernel

Integers = NDArray[np.int64]
Codes = NDArray[np.uint8]

_BLOCK = 2048


def histograms(
    partitions: Sequence[tuple[Codes, Integers]],
    widths: Integers,
    sets: Integers,
    offsets: Integers,
) -> Integers:
    """A cell is a pair: rows, and their sum of units.

    In a partition, `codes[column, row]` is a bin below `widths[column]`. A set's cells start at
    its offset, in row-major order.
    """
    cells = np.zeros((offsets[-1], 2), np.int64)
    step = len(sets) // (4 * THREADS) + 1

    def add(first: int) -> None:
        own_sets, own_offsets = sets[first : first + step], offsets[first : first + step + 1]
        for codes, units in partitions:
            _add_histograms(codes, units, widths, own_sets, own_offsets, cells)

    rows = sum(len(units) for _, units in partitions)
    in_parallel(add, range(0, len(sets), step), rows * step // 4)
    return cells


@kernel
def _add_histograms(
    codes: Codes,
    units: Integers,
    widths: Integers,
    sets: Integers,
    offsets: Integers,
    cells: Integers,
) -> None:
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
