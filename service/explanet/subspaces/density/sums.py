"""The densities of many rows in many subspaces at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from explanet.kernels.densities import (
    TILE_HEADS,
    TILE_TAILS,
    UNDERFLOW,
    Floats,
    Indices,
    tiled_sums,
)
from explanet.kernels.runtime import THREADS, in_parallel
from explanet.subspaces.density.space import Space
from explanet.subspaces.density.subspaces import ABSENT

TERMS_PER_ROUND = 4e9
"""About a second's work, after which progress is reported."""


class Tiles(NamedTuple):
    """Subspaces laid out for `tiled_sums`.

    A subspace's last column is its tail and the others are its head. Heads with like tails form
    a group, and each head of a group is multiplied with each of the group's tails.
    """

    columns: Indices
    """The columns in use. Heads and tails index these, and one past the end is padding."""
    heads: Indices
    """By group, head and column."""
    tails: Indices
    starts: Indices
    """Where each group's tails start, and where the last group's end."""
    places: Indices
    """For each subspace, `TILE_HEADS` * its place in `tails` + its head's place in the group."""


def tile(subspaces: Indices) -> Tiles:
    """Works best if subspaces with the same head come together."""
    columns = np.unique(subspaces[subspaces != ABSENT])
    padding = len(columns)
    lines = np.where(subspaces == ABSENT, padding, np.searchsorted(columns, subspaces))
    head, tail = lines[:, -2::-1] if lines.shape[1] > 1 else lines[:, :0], lines[:, -1]

    opens_run = np.r_[True, (head[1:] != head[:-1]).any(axis=1)]
    runs = np.flatnonzero(opens_run)
    runs_by_tail = np.argsort(tail[runs], kind="stable")
    group, member = np.divmod(np.argsort(runs_by_tail)[np.cumsum(opens_run) - 1], TILE_HEADS)
    heads = np.full((group.max() + 1, TILE_HEADS, max(head.shape[1], 2)), padding)
    heads[group[runs], member[runs], : head.shape[1]] = head[runs]

    pairs, pair = np.unique(group * padding + tail, return_inverse=True)
    counts = np.bincount(pairs // padding)
    spare = -counts % TILE_TAILS
    starts = np.r_[0, np.cumsum(counts + spare)]
    slot = pair + (np.cumsum(spare) - spare)[group]
    tails = np.full(starts[-1], padding)
    tails[slot] = tail
    return Tiles(columns, heads, tails, starts, slot * TILE_HEADS + member)


def log_densities(
    space: Space,
    subspaces: Indices,
    rows: Indices,
    asked: Indices,
    advance: Callable[[float], None] = lambda share: None,
) -> Floats:
    """The log density in each subspace (first axis) of each row.

    Densities that underflow are redone only where one of `rows[asked]` is among them, as their
    order matters nowhere else. `advance` is told of each share of the work that is done.
    """
    tiles = tile(subspaces)
    logs = np.empty((len(subspaces), len(rows)))

    def fill(part: Indices) -> None:
        with np.errstate(divide="ignore"):
            logs[:, part[0] : part[-1] + 1] = np.log(tiled_sums(*space, rows[part], *tiles)).T

    def redo(subspace: int) -> None:
        line, lost = subspaces[subspace], logs[subspace] < np.log(2 * UNDERFLOW)
        logs[subspace, lost] = space.log_densities(line[line != ABSENT], rows[lost])

    terms = len(rows) * space.neighbours * (len(subspaces) + 16 * len(tiles.columns))
    rounds = min(int(terms / TERMS_PER_ROUND) + 1, -(-len(rows) // THREADS))
    for batch in np.array_split(np.arange(len(rows)), rounds):
        in_parallel(fill, np.array_split(batch, min(THREADS, len(batch))))
        advance(1 / rounds)
    in_parallel(redo, np.flatnonzero(logs[:, asked].min(axis=1) < np.log(UNDERFLOW)).tolist())
    return logs
