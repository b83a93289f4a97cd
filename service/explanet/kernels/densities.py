"""Sums of the kernel exp(-squared distance) from a row to its neighbours.

`values` holds one column per line, and a difference in column c counts `stretch[c]` times.
A row is never its own neighbour.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from explanet.kernels.exponential import exp_negative
from explanet.kernels.runtime import inline, kernel

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Four = tuple[float, float, float, float]

BLOCK = 256
"""Neighbours handled at a time, so that their factors stay in the cache."""
TILE_HEADS, TILE_TAILS = 3, 4
"""Twelve running sums and their operands fill the sixteen registers of AVX2."""
NEGLIGIBLE = 1e-150
"""Smaller factors become 0, so that no product of two is subnormal."""
UNDERFLOW = 1e-125
"""A smaller sum may owe too much to such factors, and must be redone in log space."""


def _define_add_product(_: Any, total: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        flags = ("reassoc", "contract")
        return builder.fadd(arguments[0], builder.fmul(*arguments[1:], flags=flags), flags=flags)

    return types.float64(types.float64, types.float64, types.float64), emit


add_product = cast(Callable[[float, float, float], float], intrinsic(_define_add_product))
"""`total + first * second`, with leave to reorder the sum, without which it cannot vectorise."""


@inline
def _add_four(totals: Four, weight: float, terms: Four) -> Four:
    return (
        add_product(totals[0], weight, terms[0]),
        add_product(totals[1], weight, terms[1]),
        add_product(totals[2], weight, terms[2]),
        add_product(totals[3], weight, terms[3]),
    )


@inline
def _flushed(factor: float) -> float:
    return factor if factor > NEGLIGIBLE else 0.0


@kernel
def tiled_sums(
    values: Floats,
    stretch: Floats,
    neighbours: int,
    rows: Indices,
    columns: Indices,
    heads: Indices,
    tails: Indices,
    starts: Indices,
    places: Indices,
) -> Floats:
    """The sum of each row (first axis) in each subspace. `density.sums.Tiles` has the layout.

    The kernel is a product of one factor per column, so all subspaces share the exponentials.
    """
    ones = len(columns)
    sums = np.empty((len(rows), len(places)))
    factors = np.ones((ones + 1, BLOCK))
    products = np.empty((TILE_HEADS, BLOCK))
    totals = np.empty(len(tails) * TILE_HEADS)
    for at in range(len(rows)):
        row = rows[at]
        totals[:] = 0.0
        for first in range(0, neighbours, BLOCK):
            width = min(BLOCK, neighbours - first)
            for line in range(ones):
                column = columns[line]
                own, scale, others = values[column, row], stretch[column], values[column, first:]
                for i in range(width):
                    factors[line, i] = _flushed(exp_negative(((others[i] - own) * scale) ** 2))
                if first <= row < first + width:
                    factors[line, row - first] = 0.0
            for group in range(len(heads)):
                for head in range(TILE_HEADS):
                    a, b = heads[group, head, 0], heads[group, head, 1]
                    for i in range(width):
                        products[head, i] = _flushed(factors[a, i] * factors[b, i])
                    for further in range(2, heads.shape[2]):
                        c = heads[group, head, further]
                        if c != ones:
                            for i in range(width):
                                products[head, i] = _flushed(products[head, i] * factors[c, i])
                for tile in range(starts[group], starts[group + 1], TILE_TAILS):
                    a, b, c, d = tails[tile], tails[tile + 1], tails[tile + 2], tails[tile + 3]
                    upper = middle = lower = (0.0, 0.0, 0.0, 0.0)
                    for i in range(width):
                        terms = (factors[a, i], factors[b, i], factors[c, i], factors[d, i])
                        upper = _add_four(upper, products[0, i], terms)
                        middle = _add_four(middle, products[1, i], terms)
                        lower = _add_four(lower, products[2, i], terms)
                    for tail in range(TILE_TAILS):
                        place = (tile + tail) * TILE_HEADS
                        totals[place] += upper[tail]
                        totals[place + 1] += middle[tail]
                        totals[place + 2] += lower[tail]
        for subspace in range(len(places)):
            sums[at, subspace] = totals[places[subspace]]
    return sums


@kernel
def _fill_distances(
    distances: Floats, values: Floats, stretch: Floats, subspace: Indices, row: int, first: int
) -> None:
    """Squared distances to the rows from `first` on."""
    distances[:] = 0.0
    for column in subspace:
        own, scale, others = values[column, row], stretch[column], values[column, first:]
        for i in range(len(distances)):
            distances[i] += ((others[i] - own) * scale) ** 2
    if first <= row < first + len(distances):
        distances[row - first] = np.inf


@kernel
def _shifted_sum(distances: Floats, shift: float) -> float:
    """The sum of exp(shift - distance), with each term capped at 1."""
    total = 0.0
    for i in range(len(distances)):
        total = add_product(total, exp_negative(max(distances[i] - shift, 0.0)), 1.0)
    return total


@kernel
def log_sums(
    values: Floats, stretch: Floats, neighbours: int, subspace: Indices, rows: Indices
) -> Floats:
    """The log of each row's sum in one subspace, however small the sum is."""
    logs = np.empty(len(rows))
    distances = np.empty(neighbours)
    for at in range(len(rows)):
        _fill_distances(distances, values, stretch, subspace, rows[at], 0)
        # Non-negative floats order as their bits do, and a minimum of integers vectorises.
        bits = distances.view(np.int64)
        least = bits[0]
        for i in range(neighbours):
            least = min(least, bits[i])
        nearest = np.int64(least).view(np.float64)
        logs[at] = np.log(_shifted_sum(distances, float(nearest))) - nearest
    return logs


@kernel
def find_sparser(
    values: Floats,
    stretch: Floats,
    commonness: NDArray[np.uint8],
    subspace: Indices,
    level: float,
    wanted: int,
    most_terms: int,
) -> tuple[bool, int]:
    """Whether `wanted` rows with a log sum under `level` turned up, and the terms that it took.

    Rows are tried in rising order of their columns' summed `commonness`.
    """
    count = values.shape[1]
    keys = np.zeros(count, np.uint32)
    for column in subspace:
        for row in range(count):
            keys[row] += commonness[column, row]
    # A linked list of rows for each key sorts them in one pass.
    firsts, following = np.full(256 * len(subspace), -1, np.int32), np.empty(count, np.int32)
    for row in range(count):
        following[row], firsts[keys[row]] = firsts[keys[row]], row
    block = np.empty(BLOCK)
    terms, untried = 0, count
    for first_row in firsts:
        row = np.intp(first_row)  # type: ignore[assignment]
        while row >= 0:
            total = 0.0
            for first in range(0, count, BLOCK):
                distances = block[: min(BLOCK, count - first)]
                _fill_distances(distances, values, stretch, subspace, row, first)
                total += _shifted_sum(distances, -level)
                terms += len(distances)
                if total >= 1.0:
                    break
            wanted -= total < 1.0
            untried -= 1
            if wanted == 0 or wanted > untried or terms > most_terms:
                return wanted == 0, terms
            row = following[row]
    return False, terms
