"""Lists of subspaces, held as arrays with one subspace per line.

Smaller subspaces are padded on the left with `ABSENT`. Sorting the lines therefore puts fewer
columns first, and then goes by column indices.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations, islice

import numpy as np

from explanet.kernels.densities import Indices

ABSENT = -1


def all_subspaces(columns: int, max_dim: int, batch: int) -> Iterator[Indices]:
    """Every subspace of up to `max_dim` columns, in order, `batch` at a time.

    >>> [each.tolist() for each in all_subspaces(3, 2, batch=4)]
    [[[-1, 0], [-1, 1], [-1, 2], [0, 1]], [[0, 2], [1, 2]]]
    """
    lines = chain.from_iterable(
        map(((ABSENT,) * (max_dim - size)).__add__, combinations(range(columns), size))
        for size in range(1, max_dim + 1)
    )
    while len(flat := np.fromiter(chain.from_iterable(islice(lines, batch)), np.intp)):
        yield flat.reshape(-1, max_dim)


def extensions(parents: Indices, columns: int) -> Indices:
    """Each subspace that adds a column to a parent, once. The added column comes last.

    >>> extensions(np.array([[0], [2]]), 3).tolist()
    [[0, 1], [0, 2], [2, 1]]
    """
    parents = np.unique(parents, axis=0)
    is_new = np.ones((len(parents), columns), bool)
    np.put_along_axis(is_new, parents, False, axis=1)
    parent, added = np.nonzero(is_new)
    children = np.column_stack([parents[parent], added])
    _, firsts = np.unique(np.sort(children), axis=0, return_index=True)
    return children[np.sort(firsts)]


def columns_of(line: Iterable[int]) -> tuple[int, ...]:
    return tuple(column for column in line if column != ABSENT)
