"""Move the rows' weights onto a grid of three axes, and read them back.

On each axis a row touches a run of nodes: `firsts[axis][row]` is the first of them, and
`weights[axis][row]` has a weight for each.
"""

import numpy as np

from explanet.kernels.densities import Floats, Indices, add_product
from explanet.kernels.runtime import kernel


@kernel
def spread(
    grid: Floats, rows: Indices, firsts: tuple[Indices, ...], weights: tuple[Floats, ...]
) -> None:
    across, down, along = weights
    for row in rows:
        x, y, z = firsts[0][row], firsts[1][row], np.uintp(firsts[2][row])
        for i in range(across.shape[1]):
            for j in range(down.shape[1]):
                weight = across[row, i] * down[row, j]
                for k in range(along.shape[1]):
                    # An unsigned index needs no test for wrapping around, so the loop vectorises.
                    grid[x + i, y + j, z + np.uintp(k)] += weight * along[row, k]


@kernel
def gather(
    grid: Floats, rows: Indices, firsts: tuple[Indices, ...], weights: tuple[Floats, ...]
) -> Floats:
    """A reading for every row of the table, which is 0 for those not in `rows`."""
    across, down, along = weights
    readings = np.zeros(len(across))
    for row in rows:
        x, y, z = firsts[0][row], firsts[1][row], np.uintp(firsts[2][row])
        total = 0.0
        for i in range(across.shape[1]):
            for j in range(down.shape[1]):
                line = 0.0
                for k in range(along.shape[1]):
                    line = add_product(line, grid[x + i, y + j, z + np.uintp(k)], along[row, k])
                total += across[row, i] * down[row, j] * line
        readings[row] = total
    return readings


@kernel
def blur(grid: Floats, taps: Floats) -> Floats:
    """Blur along the first axis, where `taps[j]` weighs a node j away, and swap the two axes.

    A matrix product would do, but BLAS's threads crawl when other work shares the cores.
    """
    nodes, rest = grid.shape
    blurred, line = np.empty((rest, nodes)), np.empty(rest)
    for node in range(nodes):
        line[:] = 0.0
        for other in range(max(node - len(taps) + 1, 0), min(node + len(taps), nodes)):
            tap = taps[abs(other - node)]
            for i in range(rest):
                line[i] += tap * grid[other, i]
        for i in range(rest):
            blurred[i, node] = line[i]
    return blurred
