"""Seeds: the few subgroups that between them explain the most others."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.cascades import cover_greedily, sample_sets, write_survival
from explanet.kernels.runtime import THREADS, in_parallel
from explanet.kernels.walks import Floats, Nodes, node_spans
from explanet.network.graph import Network

# Sampling ends at whichever limit comes first. Large sets tell more each, so fewer will do.
_MOST_SETS = 200_000
_MOST_VISITS = 2_000_000


class Seeds(NamedTuple):
    """The seeds in the order picked, and the expected number of nodes that each one adds."""

    nodes: NDArray[np.int64]
    gains: Floats


def select_seeds(network: Network, k: int, seed: int) -> Seeds:
    """Up to `k` nodes of great expected spread, when T activates S with probability A[S, T].

    A group's spread is in proportion to the share of reverse-reachable sets that it meets, so
    covering a sample of them greedily comes within 1 - 1/e of the best, up to sampling error.
    Ties go to the lowest id, and the number of cores makes no difference.
    """
    k = min(k, network.count)
    if k <= 0:
        return Seeds(np.empty(0, np.int64), np.empty(0))
    sizes, nodes = _reverse_reachable_sets(network, np.uint64(seed % 2**64))
    picks, sets_met = cover_greedily(sizes, nodes, network.count, k)
    return Seeds(picks, sets_met * network.count / len(sizes))


def _reverse_reachable_sets(network: Network, seed: np.uint64) -> tuple[Nodes, Nodes]:
    """The sizes and nodes of a sample of sets, in rounds that have every node as root once."""
    offsets, count = network.offsets, network.count
    survival = np.empty_like(network.transitions)
    in_parallel(
        lambda span: write_survival(offsets, network.transitions, survival, *span),
        node_spans(offsets),
    )

    def sample(start: int, stop: int) -> list[tuple[Nodes, Nodes]]:
        return in_parallel(
            lambda span: sample_sets(offsets, network.explainers, survival, seed, *span),
            pairwise(start + (stop - start) * share // THREADS for share in range(THREADS + 1)),
        )

    first_round = sample(0, count)
    visits_per_round = sum(len(nodes) for _, nodes in first_round)
    rounds = max(min(_MOST_SETS // count, _MOST_VISITS // visits_per_round), 1)
    sizes, nodes = zip(*first_round, *sample(count, rounds * count), strict=True)
    return np.concatenate(sizes), np.concatenate(nodes)
