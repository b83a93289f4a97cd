"""The paper's latent cause: a hidden set of rows raises the target, and no subgroup equals it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explanet.analysis import mine
from explanet.model.errors import OptionError, SourceError
from explanet.model.options import MAX_TOP, PAPER_CANDIDATES

EFFECT = 2.0


class LatentCause(NamedTuple):
    table: pd.DataFrame
    """The given columns, and the new target `y`."""
    cause: NDArray[np.bool_]
    """The hidden rows."""
    correct: list[str]
    """The predicates to be found, the best match first."""


def latent_cause(
    table: pd.DataFrame,
    *,
    count: int = 20,
    pool: int = PAPER_CANDIDATES,
    min_support: float = 0.1,
    seed: int = 0,
) -> LatentCause:
    """Give `table` a standard normal target `y` that is 2 higher in a random third of the rows.

    Of `pool` subgroups drawn at random from all that the paper preset can describe, the `count`
    that match those rows best by F1 are the correct answers. A column `y` is replaced.
    """
    if not 1 <= count <= pool:
        raise OptionError(f'Option "count" must be from 1 to the pool\'s {pool:,}, not {count}.')
    if len(table) < 3:
        raise SourceError(f"A third of the rows takes at least 3 rows, not {len(table)}.")
    rng = np.random.default_rng(seed)
    cause = rng.permutation(len(table)) < len(table) // 3
    subgroups = _all_subgroups(table.assign(y=cause), min_support)
    drawn = subgroups.iloc[rng.permutation(len(subgroups))[:pool]]
    f1 = 2 * drawn["mean"] * drawn["size"] / (drawn["size"] + cause.sum())
    correct = drawn["predicate"][f1.nlargest(count).index].tolist()
    y = EFFECT * cause + rng.standard_normal(len(table))
    return LatentCause(table.assign(y=y), cause, correct)


def _all_subgroups(table: pd.DataFrame, min_support: float) -> pd.DataFrame:
    """A search gives only one side of the mean, so it takes two to leave none out."""
    sides = (
        mine(table, "y", preset="paper", direction=side, min_support=min_support, top=MAX_TOP)
        for side in ("high", "low")
    )
    return pd.concat(sides).drop_duplicates("key", ignore_index=True)
