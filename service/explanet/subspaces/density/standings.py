"""How a row's density compares with the others': its rank, ties, Z-score and share of the mean."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.densities import Floats, Indices
from explanet.kernels.ranks import count_around

TIE = 1e-9
"""Log densities that are this close count as equal."""


class Standings(NamedTuple):
    """Each array has a line per subspace and a column per row asked about."""

    rank: NDArray[np.int32]
    ties: NDArray[np.int32]
    z: Floats
    density: Floats


def standings(logs: Floats, asked: Indices, peers: int, table_rows: int) -> Standings:
    """Compare the columns `asked` of `logs` with the first `peers`, which stand for the table.

    >>> found = standings(np.log([[1.0, 4.0, 4.0]]), np.array([0, 1]), 3, 3)
    >>> found.rank.tolist(), found.ties.tolist(), found.z.round(2).tolist()
    ([[1, 2]], [[0, 1]], [[-1.15, 0.58]])
    """
    own, ordered = logs[:, asked], np.sort(logs[:, :peers])
    below, up_to = count_around(ordered, own, TIE)
    is_peer = asked < peers
    up_to -= is_peer
    if peers < table_rows:
        scale = (table_rows - 1) / (peers - is_peer)
        below, up_to = (np.rint(count * scale).astype(np.int32) for count in (below, up_to))
    return Standings(below + 1, up_to - below, *_z_scores_and_shares(ordered, own))


def _z_scores_and_shares(ordered: Floats, own: Floats) -> tuple[Floats, Floats]:
    # Dividing by the highest density keeps tiny ones apart, and leaves Z as it is.
    highest = np.nan_to_num(ordered[:, -1:])
    varies = ordered[:, :1] < highest - TIE
    densities = np.exp(ordered - highest)
    deviation = np.where(varies, densities.std(axis=1, ddof=1, keepdims=True), np.inf)
    density, mean = np.exp(np.minimum(own - highest, 100)), densities.mean(axis=1, keepdims=True)
    shares = np.divide(density, mean, out=np.zeros_like(density), where=mean > 0)
    return np.asarray((density - mean) / deviation + 0.0), shares
