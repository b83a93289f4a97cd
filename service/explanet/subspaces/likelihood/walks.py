"""Two ways to offer subspaces to the leaders: all that could matter, or a beam."""

from collections.abc import Iterator
from math import comb

import numpy as np

from explanet.kernels.likelihoods import ROUGH_EXCESS, Subspaces
from explanet.model.progress import report
from explanet.subspaces.likelihood.leaders import Leaders, highest, slack

STEP = "Comparing subspaces"
TERMS_PER_BATCH = 2_000_000_000
"""A few seconds of work, which sets how often progress is reported."""
CELLS_PER_BATCH = 1 << 18


def count_subspaces(columns: int, depth: int) -> int:
    """How many subspaces have at most `depth` columns.

    >>> count_subspaces(30, 4)
    31930
    """
    return sum(comb(columns, size) for size in range(1, depth + 1))


def walk_tree(leaders: Leaders, depth: int) -> None:
    """Offer every subspace of up to `depth` columns, but for subtrees that cannot reach the floor.

    Columns are ranked by falling variance, and a child adds one later column. The walk is
    depth first, a batch at a time, so that memory does not grow with the number of subspaces.
    """
    like = leaders.like
    ranked = np.argsort(-like.log_variances, kind="stable").astype(np.int32)
    total, offered = count_subspaces(len(ranked), depth), 0

    def descend(parents: Subspaces, first_free: np.ndarray) -> None:
        nonlocal offered
        size = parents.shape[1] + 1
        for parent, sibling in _batches(len(ranked) - first_free, _batch_size(leaders, size)):
            rank = first_free[parent] + sibling
            children = np.column_stack([parents[parent], ranked[rank]])
            log_like = leaders.offer(children)
            offered += len(children)
            report(STEP, offered / total)
            if size == depth:
                continue
            fertile = rank < len(ranked) - 1
            if like.normaliser == "paper":
                # The ceiling is no lower than the subspace's own bound, so most need no look.
                doubtful = fertile & (log_like < leaders.floor)
                ceilings = like.log_ceiling(children[doubtful], depth)
                fertile[doubtful] = ceilings + slack(ceilings) >= leaders.floor
            descend(children[fertile], rank[fertile] + 1)

    descend(np.empty((1, 0), np.int32), np.zeros(1, np.intp))


def walk_beam(leaders: Leaders, depth: int, width: int) -> None:
    """Offer each column, then extend the best `width` subspaces of each size by every column."""
    columns = len(leaders.like.log_variances)
    parents: Subspaces = np.empty((1, 0), np.int32)
    for size in range(1, depth + 1):
        level = leaders.with_room_for(max(width, leaders.top))
        spares, spare_logs = np.empty((0, size), np.int32), np.empty(0)
        parent, added = _distinct_extensions(parents, columns)
        step = _batch_size(leaders, size)
        for start in range(0, len(parent), step):
            report(STEP, (size - 1 + start / len(parent)) / depth)
            batch = slice(start, start + step)
            children = np.column_stack([parents[parent[batch]], added[batch]])
            log_like = level.offer(children)
            # A subspace below the floor can have extensions above it: the nearest misses fill
            # whatever room is left in the beam.
            missed = log_like < leaders.floor + ROUGH_EXCESS[1]
            spares = np.vstack([spares, children[missed]])
            spare_logs = np.append(spare_logs, log_like[missed])
            kept = highest(spare_logs, width)
            spares, spare_logs = spares[kept], spare_logs[kept]
        leaders.admit(level.found)
        best = np.array([each.columns for each in level.found[:width]], np.int32).reshape(-1, size)
        parents = np.vstack([best, spares[highest(spare_logs, width - len(best))]])


def _batch_size(leaders: Leaders, size: int) -> int:
    # A large class is read again for each batch, which many subspaces per column must repay.
    columns, rows = len(leaders.like.log_variances), len(leaders.like) + len(leaders.unlike)
    return min(CELLS_PER_BATCH // size, max(TERMS_PER_BATCH // rows, 64 * columns))


def _batches(counts: np.ndarray, step: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """All pairs (i, j) with j < counts[i], `step` at a time.

    >>> [(i.tolist(), j.tolist()) for i, j in _batches(np.array([3, 1]), 2)]
    [([0, 0], [0, 1]), ([0, 1], [2, 0])]
    """
    ends = np.cumsum(counts)
    starts, total = ends - counts, int(counts.sum())
    for first in range(0, total, step):
        last = min(first + step, total)
        i = np.repeat(np.arange(len(counts)), ends.clip(first, last) - starts.clip(first, last))
        yield i, np.arange(first, last) - starts[i]


def _distinct_extensions(parents: Subspaces, columns: int) -> tuple[np.ndarray, Subspaces]:
    """A parent and a column to add to it, once for each set of columns that can result."""
    is_free = np.ones((len(parents), columns), bool)
    np.put_along_axis(is_free, parents, False, axis=1)
    parent, added = np.nonzero(is_free)
    # A sum of random words names a set, whatever the order of its members.
    words = np.random.default_rng(0).integers(2**64, size=columns, dtype=np.uint64)
    _, firsts = np.unique(words[parents].sum(axis=1)[parent] + words[added], return_index=True)
    firsts.sort()
    return parent[firsts], added[firsts].astype(np.int32)
