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
from explanet.kernels.runtime import in_parallel, inline, kernel

Vectors = NDArray[np.uint64]
Rows = NDArray[np.uint16]
Sums = NDArray[np.int64]

CHUNK_ROWS = 1 << 15
"""The most rows in a chunk. Row numbers and counts then fit 16 bits."""

_COUNTER_BITS = 16
_BATCH = 16  # rows that go through the adders together

# Subgroups visit a tile in teams, so that it is fetched from memory once for all of them.
_PASSES_PER_TEAM = 256
_SMALLEST_TEAM = 32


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

    places, base = digits.worth.shape
    team_size = max(_PASSES_PER_TEAM // places, _SMALLEST_TEAM)

    def add_team(first: int) -> None:
        team = covers[first : first + team_size]
        longest = int(np.bitwise_count(team).sum(axis=1).max()) + base * _BATCH
        buckets = np.empty((len(team), places, longest), np.uint16)
        bounds = np.empty((len(team), places, base + 1), np.int64)
        _bucket_covers(buckets, bounds, team, digits.symbols, height - 1)
        counters = zero_vectors(_COUNTER_BITS)
        _add_team(triangle, first, buckets, bounds, digits.worth, tiles, counters)

    in_parallel(add_team, range(0, len(covers), team_size))


@kernel
def read_rows(
    triangle: Sums, rows: NDArray[np.int64], columns: NDArray[np.int64], overlap: Sums, total: Sums
) -> None:
    """Copy whole `rows` of the two symmetric matrices, with their columns in the given order."""
    # Unfolding a row in storage order, and only then shuffling it, is kinder to the cache.
    unfolded = np.empty((len(columns), 2), np.int64)
    for i, row in enumerate(rows):
        cell = _row_start(row)
        for column in range(len(columns)):
            unfolded[column, 0] = triangle[cell, 0]
            unfolded[column, 1] = triangle[cell, 1]
            cell += 1 if column < row else column + 1
        for j, column in enumerate(columns):
            overlap[i, j] = unfolded[column, 0]
            total[i, j] = unfolded[column, 1]


@kernel
def add_triangle(triangle: Sums, other: Sums, places: NDArray[np.int64]) -> None:
    """Add another triangle, in which subgroup S is number `places[S]`."""
    for row in range(len(places)):
        for column in range(row + 1):
            high, low = max(places[row], places[column]), min(places[row], places[column])
            for field in range(2):
                triangle[_row_start(row) + column, field] += other[_row_start(high) + low, field]


@inline
def _row_start(subgroup: int) -> int:
    return subgroup * (subgroup + 1) >> 1


@kernel
def _add_team(
    triangle: Sums,
    first_subgroup: int,
    buckets: Rows,
    bounds: NDArray[np.int64],
    worth: Sums,
    tiles: Vectors,
    counters: Vectors,
) -> None:
    """Add the triangle's rows for a run of subgroups whose rows are already in buckets."""
    places, base = worth.shape
    counts = counters.view(np.uint16).reshape(LANES)
    overlap = np.empty(LANES, np.int64)
    total = np.empty(LANES, np.int64)

    for first_column in range(0, first_subgroup + len(buckets), LANES):
        tile = tiles[first_column // LANES]
        for member in range(max(first_column - first_subgroup, 0), len(buckets)):
            overlap.fill(0)
            total.fill(0)
            for place in range(places):
                for symbol in range(base):
                    start, stop = bounds[member, place, symbol], bounds[member, place, symbol + 1]
                    amount = worth[place, symbol]
                    # Each row is in one bucket of each place, so the first gives the overlap.
                    if start == stop or (amount == 0 and place > 0):
                        continue
                    _count_lanes(counters, tile, buckets[member, place, start:stop])
                    for lane in range(LANES):
                        total[lane] += amount * counts[lane]
                    if place == 0:
                        for lane in range(LANES):
                            overlap[lane] += counts[lane]

            subgroup = first_subgroup + member
            cells = triangle[_row_start(subgroup) + first_column :]
            for lane in range(min(LANES, subgroup + 1 - first_column)):
                cells[lane, 0] += overlap[lane]
                cells[lane, 1] += total[lane]


@kernel
def _bucket_covers(
    buckets: Rows,
    bounds: NDArray[np.int64],
    covers: Bitmaps,
    symbols: NDArray[np.uint8],
    blank: int,
) -> None:
    room = np.empty(CHUNK_ROWS, np.uint16)
    for member in range(len(covers)):
        rows = room[: list_rows(covers[member], room)]
        for place in range(len(symbols)):
            _fill_buckets(
                buckets[member, place], bounds[member, place], rows, symbols[place], blank
            )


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
