"""Covers as bitmaps, and what can be read off one cover at a time.

A bitmap is a run of uint64 words. Row r is bit r % 64 of word r // 64, as in Arrow, and the
padding bits are zero. `conditions` holds one bitmap per condition. `members` lists each
subgroup's conditions, at least one, padded with -1.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.runtime import THREADS, in_parallel, kernel
from explanet.kernels.words import GOLDEN_GAMMA, lowest_bit, popcount, scramble

Bitmaps = NDArray[np.uint64]
Members = NDArray[np.int32]
Number = TypeVar("Number", np.int64, np.float64)

# Below this many words of covers, starting a thread costs more than it saves.
_WORDS_PER_TASK = 1 << 18


def conjunctions(conditions: Bitmaps, members: Members) -> Bitmaps:
    """The cover of each subgroup.

    >>> conditions = np.array([[0b0111], [0b1110]], np.uint64)
    >>> conjunctions(conditions, np.array([[0, -1], [0, 1]], np.int32)).tolist()
    [[7], [6]]
    """
    covers = np.empty((len(members), conditions.shape[1]), np.uint64)
    _for_each_cover(_write_covers, conditions, members, covers)
    return covers


def cover_sizes(conditions: Bitmaps, members: Members) -> NDArray[np.int64]:
    """The number of rows in each cover."""
    sizes = np.empty(len(members), np.int64)
    _for_each_cover(_write_sizes, conditions, members, sizes)
    return sizes


def cover_sums(conditions: Bitmaps, members: Members, values: NDArray[Number]) -> NDArray[Number]:
    """The sum of `values` over each cover."""
    sums = np.zeros(len(members), values.dtype)
    _for_each_cover(
        _write_sums, conditions, members, sums, np.require(values, requirements=["C", "W"])
    )
    return sums


def cover_moments(
    conditions: Bitmaps, members: Members, values: NDArray[np.float64]
) -> NDArray[np.float64]:
    """The sum of `values` over each cover, and that of their squares.

    >>> cover_moments(np.array([[0b101]], np.uint64), np.zeros((1, 1), np.int32), np.arange(1.0, 4))
    array([[ 4., 10.]])
    """
    sums = np.zeros((len(members), 2))
    _for_each_cover(_write_moments, conditions, members, sums, values, tasks=THREADS)
    return sums


def cover_hashes(conditions: Bitmaps, members: Members, salt: int) -> NDArray[np.uint64]:
    """A hash of each cover. Give each partition its own salt, and the hashes can be added up."""
    hashes = np.empty(len(members), np.uint64)
    _for_each_cover(_write_hashes, conditions, members, hashes, np.uint64(salt % 2**64))
    return hashes


def _for_each_cover(
    write: Callable[..., None],
    conditions: Bitmaps,
    members: Members,
    answers: NDArray[np.generic],
    *arguments: object,
    tasks: int = 4 * THREADS,
) -> None:
    """Have the kernel `write` fill `answers`, with the subgroups shared out among the cores."""
    conditions = np.ascontiguousarray(conditions, np.uint64)
    members = np.ascontiguousarray(members, np.int32)
    step = max(-(-len(members) // tasks), _WORDS_PER_TASK // max(conditions.shape[1], 1), 1)
    in_parallel(
        lambda part: write(conditions, members[part], answers[part], *arguments),
        (slice(start, start + step) for start in range(0, len(members), step)),
    )


@kernel
def list_rows(cover: Bitmaps, rows: NDArray[np.uint16]) -> int:
    """Write the rows of a cover of at most 65,536 to the front of `rows`, and say how many."""
    size = 0
    for position in range(len(cover)):
        word = cover[position]
        while word:
            rows[size] = 64 * position + lowest_bit(word)
            word &= word - np.uint64(1)
            size += 1
    return size


@kernel
def _intersect(conditions: Bitmaps, chosen: Members, cover: Bitmaps) -> None:
    cover.fill(~np.uint64(0))
    for condition in chosen:
        if condition >= 0:
            for position in range(len(cover)):
                cover[position] &= conditions[condition, position]


@kernel
def _write_covers(conditions: Bitmaps, members: Members, covers: Bitmaps) -> None:
    for subgroup in range(len(members)):
        _intersect(conditions, members[subgroup], covers[subgroup])


@kernel
def _write_sizes(conditions: Bitmaps, members: Members, sizes: NDArray[np.int64]) -> None:
    cover = np.empty(conditions.shape[1], np.uint64)
    for subgroup in range(len(members)):
        _intersect(conditions, members[subgroup], cover)
        size = 0
        for position in range(len(cover)):
            size += popcount(cover[position])
        sizes[subgroup] = size


@kernel
def _write_sums(
    conditions: Bitmaps, members: Members, sums: NDArray[Number], values: NDArray[Number]
) -> None:
    cover = np.empty(conditions.shape[1], np.uint64)
    for subgroup in range(len(members)):
        _intersect(conditions, members[subgroup], cover)
        total = sums[subgroup]
        for position in range(len(cover)):
            word = cover[position]
            while word:
                total += values[64 * position + lowest_bit(word)]
                word &= word - np.uint64(1)
        sums[subgroup] = total


@kernel
def _write_moments(
    conditions: Bitmaps, members: Members, sums: NDArray[np.float64], values: NDArray[np.float64]
) -> None:
    """For each eight rows, the sums of all 256 subsets are tabled, and covers look theirs up."""
    tables = np.zeros((8, 256, 2))
    for position in range(conditions.shape[1]):
        for byte in range(8):
            for bit in range(8):
                row = 64 * position + 8 * byte + bit
                value = values[row] if row < len(values) else 0.0
                for subset in range(1 << bit):
                    tables[byte, subset + (1 << bit), 0] = tables[byte, subset, 0] + value
                    tables[byte, subset + (1 << bit), 1] = tables[byte, subset, 1] + value * value
        words = conditions[:, position].copy()
        for subgroup in range(len(members)):
            word, total, squares = ~np.uint64(0), 0.0, 0.0
            for slot in range(members.shape[1]):
                condition = members[subgroup, slot]
                word &= words[np.uint64(max(condition, 0))] if condition >= 0 else word
            for byte in range(8):
                held = word >> np.uint64(8 * byte) & np.uint64(255)
                total, squares = total + tables[byte, held, 0], squares + tables[byte, held, 1]
            sums[subgroup, 0] += total
            sums[subgroup, 1] += squares


@kernel
def _write_hashes(
    conditions: Bitmaps, members: Members, hashes: NDArray[np.uint64], salt: np.uint64
) -> None:
    cover = np.empty(conditions.shape[1], np.uint64)
    # A random key per position: the same word hashes differently anywhere else in the table.
    keys = np.empty(len(cover), np.uint64)
    for position in range(len(keys)):
        keys[position] = scramble(scramble(salt) + np.uint64(position + 1) * GOLDEN_GAMMA)
    for subgroup in range(len(members)):
        _intersect(conditions, members[subgroup], cover)
        digest = np.uint64(0)
        for position in range(len(cover)):
            digest += scramble(cover[position] ^ keys[position])
        hashes[subgroup] = digest
