"""Outlying aspects: the sets of columns in which a row lies in the sparsest place.

A row's density in a subspace is a sum of Gaussian kernels over all other rows. Subspaces are
compared by that density's rank among the rows (Duan et al., 2015) or by its Z-score (Vinh et
al., 2016).
"""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from explanet.subspaces.answers import Aspects, Points
from explanet.subspaces.density.plan import HOUR, MINUTE, Plan, affordable
from explanet.subspaces.density.pruning import pruned_search
from explanet.subspaces.density.selection import BestRank, LowestZ, check_size
from explanet.subspaces.density.survey import Survey


def find_aspects(
    points: Points,
    rows: Sequence[int],
    *,
    score: Literal["z", "rank"],
    max_dim: int,
    top: int | None,
    exact: bool = False,
    seed: int = 0,
    searches: int = 1,
) -> Aspects:
    """Each row's first `top` subspaces of up to `max_dim` columns.

    Under "z" the lowest Z-scores come first. Under "rank" the answers are the subspaces of the
    row's best rank that have no subset of that rank. Ties go to fewer columns, then to lower
    column indices. Past about a minute's work a beam or a sample takes over, unless `exact`.
    That minute is shared among `searches` calls.

    >>> line = np.linspace(0, 1, 50)
    >>> points = np.vstack([[0.2, 0.8], np.column_stack([line, line])])
    >>> [best] = find_aspects(points, [0], score="z", max_dim=2, top=1).found
    >>> best.columns, best.rank
    ((0, 1), 1)
    """
    if not len(rows):
        return Aspects([], [])
    asked, repeats = np.unique(np.asarray(rows, np.intp), return_inverse=True)
    count, columns = points.shape
    plan = Plan.exhaustive(count, columns, len(asked), min(max_dim, columns))

    found = None
    if score == "rank":
        # The cuts run on one core, and are only worth trying while they beat the survey.
        budget = min(plan.cost, (HOUR if exact else MINUTE) / searches)
        found = pruned_search(points, asked, plan, budget / 2)
    if found is None:
        plan = affordable(plan, exact, searches)
        survey = Survey(points, asked, plan, seed)
        if score == "z":
            top = min(top or plan.all_subspaces, plan.all_subspaces)
            check_size(top * len(asked))
            found = survey.run(partial(LowestZ, top=top, max_dim=plan.max_dim))
        else:
            found = survey.run(BestRank)
    return Aspects([each for at in repeats for each in found[at][:top]], plan.approximations())
