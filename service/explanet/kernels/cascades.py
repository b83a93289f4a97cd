"""Reverse-reachable sets under the independent cascade model, and their greedy cover."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import inline, kernel
from explanet.kernels.walks import Floats, Nodes, Offsets
from explanet.kernels.words import GOLDEN_GAMMA, scramble


@kernel
def write_survival(
    offsets: Offsets, chances: Floats, survival: Floats, start: int, stop: int
) -> None:
    """For each edge of nodes `start` to `stop`: the chance that it and all before it stay dead."""
    for node in range(start, stop):
        dead = 1.0
        for edge in range(offsets[node], offsets[node + 1]):
            dead *= 1.0 - chances[edge]
            survival[edge] = dead


@kernel
def sample_sets(
    offsets: Offsets, sources: Nodes, survival: Floats, seed: np.uint64, start: int, stop: int
) -> tuple[Nodes, Nodes]:
    """Sets number `start` to `stop`: their sizes, and their nodes end to end.

    A set is the nodes that reach its root along live edges. The nodes take turns as root, and
    each set has a random stream of its own, so it does not matter who samples which.
    """
    count = len(offsets) - 1
    sizes = np.empty(stop - start, np.int32)
    nodes = np.empty(count + 8 * len(sizes), np.int32)
    last_seen_in = np.full(count, -1, np.int64)
    end = 0
    for number in range(start, stop):
        if end + count > len(nodes):
            nodes = _doubled(nodes)
        state = scramble(scramble(seed) + np.uint64(number) * GOLDEN_GAMMA)
        size = _grow_set(offsets, sources, survival, number, state, last_seen_in, nodes[end:])
        sizes[number - start] = size
        end += size
    return sizes, nodes[:end]


@kernel
def _grow_set(
    offsets: Offsets,
    sources: Nodes,
    survival: Floats,
    number: int,
    state: np.uint64,
    last_seen_in: NDArray[np.int64],
    nodes: Nodes,
) -> int:
    root = number % len(last_seen_in)
    nodes[0] = root
    last_seen_in[root] = number
    visited, size = 0, 1
    while visited < size:
        edge, stop = offsets[nodes[visited]], offsets[nodes[visited] + 1]
        visited += 1
        # A node has one live edge on average, so jump to the next instead of trying each.
        level = 1.0
        while True:
            state += GOLDEN_GAMMA
            level *= _uniform(state)
            if survival[stop - 1] >= level:
                break
            edge = _first_below(survival, edge, stop, level)
            level = survival[edge]
            source = sources[edge]
            if last_seen_in[source] != number:
                last_seen_in[source] = number
                nodes[size] = source
                size += 1
    return size


@inline
def _uniform(state: np.uint64) -> float:
    """A draw from (0, 1]. It is never 0, so an edge of probability 1 is always live."""
    return float(np.int64(scramble(state) >> np.uint64(11)) + 1) * 2.0**-53


@inline
def _first_below(falling: Floats, start: int, stop: int, level: float) -> int:
    """There is one. The halving has no branch, since half of them would be mispredicted."""
    length = stop - start
    while length > 1:
        half = length >> 1
        start += half * (falling[np.uint64(start + half - 1)] >= level)
        length -= half
    return start


@inline
def _doubled(nodes: Nodes) -> Nodes:
    larger = np.empty(2 * len(nodes), np.int32)
    for position in range(len(nodes)):
        larger[position] = nodes[position]
    return larger


def cover_greedily(
    sizes: Nodes, nodes: Nodes, count: int, k: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """`k` nodes, each in the most sets that the earlier ones miss, and how many sets that is.

    Ties go to the lowest id.
    """
    set_offsets = np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])
    open_sets = np.bincount(nodes, minlength=count)
    node_offsets = np.concatenate([[0], np.cumsum(open_sets)])
    sets_by_node = _invert(set_offsets, nodes, node_offsets[:-1].copy())
    is_covered = np.zeros(len(sizes), np.bool_)

    picks, gains = np.empty(k, np.int64), np.empty(k, np.int64)
    for rank in range(k):
        pick = open_sets.argmax()
        picks[rank], gains[rank] = pick, open_sets[pick]
        sets = sets_by_node[node_offsets[pick] : node_offsets[pick + 1]]
        _cover(sets, set_offsets, nodes, is_covered, open_sets)
        open_sets[pick] = -1
    return picks, gains


@kernel
def _invert(set_offsets: Offsets, nodes: Nodes, next_free: Offsets) -> Nodes:
    sets_by_node = np.empty(len(nodes), np.int32)
    for number in range(len(set_offsets) - 1):
        for position in range(set_offsets[number], set_offsets[number + 1]):
            sets_by_node[next_free[nodes[position]]] = number
            next_free[nodes[position]] += 1
    return sets_by_node


@kernel
def _cover(
    sets: Nodes,
    set_offsets: Offsets,
    nodes: Nodes,
    is_covered: NDArray[np.bool_],
    open_sets: NDArray[np.int64],
) -> None:
    for number in sets:
        if not is_covered[number]:
            is_covered[number] = True
            for position in range(set_offsets[number], set_offsets[number + 1]):
                open_sets[nodes[position]] -= 1
