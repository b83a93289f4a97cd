"""Random walks on a graph in compressed rows: node S owns edges `offsets[S]:offsets[S + 1]`."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import kernel

Offsets = NDArray[np.int64]
Nodes = NDArray[np.int32]
Floats = NDArray[np.float64]

_EDGES_PER_SPAN = 1 << 20


def node_spans(offsets: Offsets) -> list[tuple[int, int]]:
    """Runs of nodes to share out among the cores.

    They depend on the graph alone, so that sums over them round alike on any number of cores.
    """
    starts = np.searchsorted(offsets, np.arange(0, offsets[-1], _EDGES_PER_SPAN))
    return list(pairwise([*starts.tolist(), len(offsets) - 1]))


@kernel
def normalise_rows(
    offsets: Offsets, weights: Floats, shares: Floats, start: int, stop: int
) -> None:
    """Write each edge's share of its node's weight, for nodes `start` to `stop`."""
    for node in range(start, stop):
        row = weights[offsets[node] : offsets[node + 1]]
        row_shares = shares[offsets[node] : offsets[node + 1]]
        total = 0.0
        for weight in row:
            total += weight
        for edge in range(len(row)):
            row_shares[edge] = row[edge] / total


@kernel
def push_mass(
    offsets: Offsets, targets: Nodes, chances: Floats, mass: Floats, start: int, stop: int
) -> Floats:
    """Where the mass on nodes `start` to `stop` lies after one step."""
    arrived = np.zeros(len(mass))
    for node in range(start, stop):
        leaving = mass[node]
        # Unsigned indices spare the loop its checks for negative ones.
        for edge in range(np.uint64(offsets[node]), np.uint64(offsets[node + 1])):
            arrived[np.uint32(targets[edge])] += leaving * chances[edge]
    return arrived
