"""Exact overlap and target sum of every pair of covers, over one chunk of rows.

The covers are turned on their side, into tiles: a tile has one vector per row, whose 512 lanes
say which of 512 subgroups hold that row. Adding up the vectors of S's rows, lane by lane, gives
S's overlap with all 512 at five bit operations a row (the carry-save adders of Harley and Seal),
and rows outside S cost nothing. Target sums are counts too: S's rows are put in buckets by each
digit of the target, and a bucket's counts are multiplied by what its symbol is worth.

The sums live in a packed lower triangle: row S holds (overlap, total) for T = 0, ..., S.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from explanet.kernels.bitmaps import Bitmaps, list_rows
from explanet.kernels.digits import Digits
from explanet.kernels.lanes import (
    LANES,
    WORDS,
    add_bits,
    load,
    store,
    swap_bits,
    zero,
    zero_vectors,
)
from explanet.kernels.runtime import THREADS, in_parallel, inline, kernel

Vectors = NDArray[np.uint64]
Rows = NDArray[np.uint16]
Sums = NDArray[np.int64]

CHUNK_ROWS = 1 << 15
"""The most rows in a chunk. Row numbers and counts then fit 16 bits."""

_COUNTER_BITS = 16
_BATCH = 16  # rows that go through the adders together


def empty_triangle(count: int) -> Sums:
    """The sums of `count` subgroups over no rows."""
    return np.zeros((count * (count + 1) // 2, 2), np.int64)


def add_chunk(triangle: Sums, covers: Bitmaps, digits: Digits) -> None:
    """Add one chunk's sums to `triangle`. It is quickest with the largest covers first."""
    tile_count = -(-len(covers) // LANES)
    # A tile ends in one blank row, which fills up the last batch of a bucket.
    height = 64 * covers.shape[1] + 1
    tiles = zero_vectors(tile_count * height).reshape(tile_count, height, WORDS)
    in_parallel(
        lambda tile: _fill_tile(tiles[tile], covers[tile * LANES : (tile + 1) * LANES]),
        range(tile_count),
    )

    def add_share(first: int) -> None:
        subgroups = np.arange(first, len(covers), THREADS)
        _add_subgroups(triangle, subgroups, covers, tiles, *digits, zero_vectors(_COUNTER_BITS))

    in_parallel(add_share, range(THREADS))


@kernel
def read_rows(
    triangle: Sums, rows: NDArray[np.int64], columns: NDArray[np.int64], overlap: Sums, total: Sums
) -> None:
    """Copy the given rows and columns of the two symmetric matrices out of `triangle`."""
    for i in range(len(rows)):
        for j in range(len(columns)):
            cell = _row_start(max(rows[i], columns[j])) + min(rows[i], columns[j])
            overlap[i, j] = triangle[cell, 0]
            total[i, j] = triangle[cell, 1]


@inline
def _row_start(subgroup: int) -> int:
    return subgroup * (subgroup + 1) >> 1


@kernel
def _add_subgroups(
    triangle: Sums,
    subgroups: NDArray[np.int64],
    covers: Bitmaps,
    tiles: Vectors,
    symbols: NDArray[np.uint8],
    worth: Sums,
    counters: Vectors,
) -> None:
    places, base = worth.shape
    rows = np.empty(CHUNK_ROWS, np.uint16)
    buckets = np.empty((places, CHUNK_ROWS + base * _BATCH), np.uint16)
    bounds = np.empty((places, base + 1), np.int64)
    counts = counters.view(np.uint16).reshape(LANES)
    overlap = np.empty(LANES, np.int64)
    total = np.empty(LANES, np.int64)
    blank = tiles.shape[1] - 1

    for subgroup in subgroups:
        size = list_rows(covers[subgroup], rows)
        for place in range(places):
            _fill_buckets(buckets[place], bounds[place], rows[:size], symbols[place], blank)

        for first in range(0, subgroup + 1, LANES):
            tile = tiles[first // LANES]
            overlap.fill(0)
            total.fill(0)
            for place in range(places):
                for symbol in range(base):
                    start, stop = bounds[place, symbol], bounds[place, symbol + 1]
                    amount = worth[place, symbol]
                    # Each row is in one bucket of each place, so the first gives the overlap.
                    if start == stop or (amount == 0 and place > 0):
                        continue
                    _count_lanes(counters, tile, buckets[place, start:stop])
                    for lane in range(LANES):
                        total[lane] += amount * counts[lane]
                    if place == 0:
                        for lane in range(LANES):
                            overlap[lane] += counts[lane]

            cells = triangle[_row_start(subgroup) + first :]
            for lane in range(min(LANES, subgroup + 1 - first)):
                cells[lane, 0] += overlap[lane]
                cells[lane, 1] += total[lane]


@kernel
def _fill_buckets(
    buckets: Rows, bounds: NDArray[np.int64], rows: Rows, symbols: NDArray[np.uint8], blank: int
) -> None:
    """Sort `rows` by symbol, padding each bucket to whole batches with the blank row."""
    bounds.fill(0)
    for row in rows:
        bounds[symbols[row]] += 1
    end = 0
    for symbol in range(len(bounds)):
        last = end + bounds[symbol]
        end = last + -last % _BATCH
        bounds[symbol] = last
        for position in range(last, end):
            buckets[position] = blank
    # Buckets fill from the back, which leaves each bound at the start of its bucket.
    for row in rows:
        symbol = symbols[row]
        position = bounds[symbol] - 1
        bounds[symbol] = position
        buckets[np.uint64(position)] = row


@kernel
def _count_lanes(counters: Vectors, tile: Vectors, rows: Rows) -> None:
    """Count the set bits of `tile[rows]` in each lane, and leave them in `counters` as uint16."""
    # Until the last line, vector b of `counters` is bit b of every lane's count.
    bits = 4
    while len(rows) >> bits:
        bits += 1
    for bit in range(4, _COUNTER_BITS):
        store(counters, bit, zero())

    ones = twos = fours = eights = zero()
    for batch in range(len(rows) // _BATCH):
        at = batch * _BATCH
        ones, twos, fours, first = _add_eight(ones, twos, fours, tile, rows, at)
        ones, twos, fours, second = _add_eight(ones, twos, fours, tile, rows, at + 8)
        eights, carry = add_bits(first, second, eights)
        for bit in range(4, bits):
            low, carry = add_bits(load(counters, bit), carry, zero())
            store(counters, bit, low)

    store(counters, 0, ones)
    store(counters, 1, twos)
    store(counters, 2, fours)
    store(counters, 3, eights)
    _transpose(counters, _COUNTER_BITS)


@inline
def _add_eight(ones: Any, twos: Any, fours: Any, tile: Vectors, rows: Rows, at: int) -> Any:
    ones, twos, first = _add_four(ones, twos, tile, rows, at)
    ones, twos, second = _add_four(ones, twos, tile, rows, at + 4)
    fours, carry = add_bits(first, second, fours)
    return ones, twos, fours, carry


@inline
def _add_four(ones: Any, twos: Any, tile: Vectors, rows: Rows, at: int) -> Any:
    ones, first = add_bits(load(tile, rows[at]), load(tile, rows[at + 1]), ones)
    ones, second = add_bits(load(tile, rows[at + 2]), load(tile, rows[at + 3]), ones)
    twos, carry = add_bits(first, second, twos)
    return ones, twos, carry


@kernel
def _fill_tile(tile: Vectors, covers: Bitmaps) -> None:
    for position in range(covers.shape[1]):
        square = tile[64 * position : 64 * (position + 1)]
        for subgroup in range(len(covers)):
            # Shuffled so that the counts come out of their transposition in subgroup order.
            bit, field = divmod(subgroup, LANES // _COUNTER_BITS)
            lane = field * _COUNTER_BITS + bit
            square[lane % 64, lane // 64] = covers[subgroup, position]
        _transpose(square, 64)


@inline
def _transpose(vectors: Vectors, side: int) -> None:
    """Transpose every square of `side` vectors by `side` adjacent lanes, by swapping quadrants."""
    half = side // 2
    while half:
        mask = ~np.uint64(0) // np.uint64((1 << half) + 1)  # runs of `half` ones and zeros
        for pair in range(side // 2):
            upper = pair + (pair & -half)
            first, second = swap_bits(load(vectors, upper), load(vectors, upper + half), half, mask)
            store(vectors, upper, first)
            store(vectors, upper + half, second)
        half //= 2
