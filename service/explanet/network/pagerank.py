"""PageRank on the explanation network: subgroups that explain many others rank high."""

import numpy as np
from numpy.typing import ArrayLike

from explanet.kernels.walks import Floats
from explanet.network.graph import Network

_RESIDUAL = 1e-14
# A few dozen steps are usual. Only a larger network, with alpha near 1, can run out.
_MOST_STEPS = 1000


def teleportation(kind: str, *, nracc: ArrayLike, size: ArrayLike, effect: ArrayLike) -> Floats:
    """Where the walk restarts: in proportion to "nracc", "size" or "effect", or "uniform".

    Negative scores count as zero. If no score is positive, every subgroup is as likely.

    >>> teleportation("nracc", nracc=[1, 3, -2], size=[9, 9, 9], effect=[0, 0, 0]).tolist()
    [0.25, 0.75, 0.0]
    """
    uniform = np.ones(np.shape(size))
    scores = {"nracc": nracc, "uniform": uniform, "size": size, "effect": effect}[kind]
    weights = np.fmax(np.asarray(scores, np.float64), 0.0)
    if not weights.any():
        weights = uniform
    return weights / float(weights.sum())


def pagerank(network: Network, teleport: Floats, alpha: float) -> Floats:
    """The s that solves s = alpha A's + (1 - alpha) b, where b is `teleport`.

    At alpha = 1 it is the limit from below: the share of its time that a walk started from b
    spends at each node. GMRES finds that limit too, because it only adds to b multiples of
    (I - A'), and unlike power iteration it does not slow down on cycles as alpha nears 1.
    """
    from scipy.sparse.linalg import LinearOperator, gmres

    if network.count == 0:
        return np.empty(0)
    system = LinearOperator(
        (network.count, network.count),
        matvec=lambda mass: mass - alpha * network.step(mass),
        dtype=np.float64,
    )
    correction, _ = gmres(
        system,
        alpha * (network.step(teleport) - teleport),
        rtol=0.0,
        atol=_RESIDUAL,
        restart=_MOST_STEPS,
        maxiter=1,
    )
    # One plain step at the end gives exactly equal scores to nodes that the walk treats alike.
    scores = alpha * network.step(np.maximum(teleport + correction, 0.0)) + (1 - alpha) * teleport
    return scores / float(scores.sum())
