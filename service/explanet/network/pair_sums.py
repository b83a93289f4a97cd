"""The two sums behind every edge: how many rows two covers share, and their target total."""

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.bitmaps import Bitmaps, Members, conjunctions, cover_sizes
from explanet.kernels.digits import cheapest_digits
from explanet.kernels.pair_sums import (
    CHUNK_ROWS,
    add_chunk,
    add_triangle,
    empty_triangle,
    read_rows,
)
from explanet.kernels.runtime import THREADS, in_parallel


class PairSums:
    """|S and T| and the sum of the target over S and T, for all pairs of `count` subgroups.

    The sums are exact integers, so neither row order nor partitioning changes them. They take
    8 bytes times `count` squared.

    >>> conditions = np.array([[0b011], [0b110]], np.uint64)
    >>> sums = PairSums(2)
    >>> sums.add(conditions, np.array([[0], [1]], np.int32), np.array([1, 10, 100]))
    >>> overlap, total = sums.block(0, 2)
    >>> overlap.tolist(), total.tolist()
    ([[2, 1], [1, 2]], [[11, 10], [10, 110]])
    """

    def __init__(self, count: int) -> None:
        self._triangle = empty_triangle(count)
        self._order = np.arange(count)
        self._is_ordered = False

    def add(self, conditions: Bitmaps, members: Members, units: NDArray[np.int64]) -> None:
        """Take in one partition. `units` is its target in fixed point, and is never negative."""
        if len(members) != len(self._order) or conditions.shape[1] != -(-len(units) // 64):
            raise ValueError("Every partition needs the same subgroups, and a bit for each row.")
        sizes = cover_sizes(conditions, members)
        if not sizes.any():
            return
        if not self._is_ordered:
            # A pair costs as much as its later cover has rows, so the small ones go last.
            self._order = np.argsort(-sizes, kind="stable")
            self._is_ordered = True

        members = members[self._order]
        share = float(sizes.mean()) / len(units)
        for start in range(0, len(units), CHUNK_ROWS):
            chunk = units[start : start + CHUNK_ROWS].astype(np.int64, copy=False)
            words = conditions[:, start // 64 : (start + len(chunk) + 63) // 64]
            digits = cheapest_digits(chunk, share * len(chunk))
            add_chunk(self._triangle, conjunctions(words, members), digits)

    def merge(self, other: "PairSums") -> None:
        """Take in the sums of other rows, whose subgroups may lie in another order."""
        if not self._is_ordered:
            self._order, self._is_ordered = other._order, other._is_ordered
        self._triangle = np.require(self._triangle, requirements="W")
        add_triangle(self._triangle, other._triangle, np.argsort(other._order)[self._order])

    def diagonal(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each subgroup's own size and total."""
        positions = np.argsort(self._order)
        sizes, totals = self._triangle[positions * (positions + 3) // 2].T.copy()
        return sizes, totals

    def block(self, start: int, stop: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Rows `start` to `stop` of the matrix of overlaps and of the matrix of totals."""
        positions = np.argsort(self._order)
        rows = positions[start:stop]
        overlap = np.empty((len(rows), len(positions)), np.int64)
        total = np.empty_like(overlap)
        step = len(rows) // THREADS + 1
        in_parallel(
            lambda at: read_rows(self._triangle, rows[at], positions, overlap[at], total[at]),
            (slice(first, first + step) for first in range(0, len(rows), step)),
        )
        return overlap, total
