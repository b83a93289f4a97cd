"""Contrast subspaces: the columns in which a point is most like one class and least like another.

The contrast of a subspace is the point's likelihood under the one class over that under the
other, as in CSMiner (Duan et al., 2014).
"""

from itertools import groupby
from math import inf, log

import numpy as np

from explanet.kernels.likelihoods import Floats
from explanet.subspaces.answers import Contrast, Contrasts
from explanet.subspaces.likelihood.leaders import Leaders
from explanet.subspaces.likelihood.plan import Plan, plan_search
from explanet.subspaces.likelihood.sample import sample_rows
from explanet.subspaces.likelihood.spreads import spreads
from explanet.subspaces.likelihood.sums import Likelihood, Normaliser
from explanet.subspaces.likelihood.walks import walk_beam, walk_tree

SHORTLIST = 200
"""This many more subspaces than were asked for pass from a sample to all the rows."""


def find_contrasts(
    like: Floats,
    unlike: Floats,
    query: Floats,
    *,
    top: int,
    delta: float,
    max_dim: int | None,
    standardise: bool,
    normaliser: Normaliser,
    exact: bool = False,
    seed: int = 0,
    searches: int = 1,
) -> Contrasts:
    """The `top` subspaces by contrast, of those where the likelihood under `like` is >= `delta`.

    Each class needs two rows or more, and `query` must not be one of them. Ties go to fewer
    columns, then to earlier ones. A search that would take over a minute uses a beam, and if
    need be a sample, unless it must be `exact`. It may then miss subspaces, but the numbers
    that it gives are exact. The minute is shared among `searches` calls.

    >>> like, unlike = np.array([[0.0, 0], [1, 1], [2, 2]]), np.array([[0.0, 7], [1, 8], [2, 9]])
    >>> rules = dict(top=3, delta=0.001, max_dim=None, standardise=True, normaliser="paper")
    >>> [each.columns for each in find_contrasts(like, unlike, np.ones(2), **rules).found]
    [(1,), (0, 1), (0,)]
    """
    like_spread, unlike_spread = spreads(like, unlike, standardise=standardise)
    columns = like_spread.columns.tolist()
    if not columns:
        return Contrasts([], [])
    depth = min(max_dim or len(columns), len(columns))
    plan = plan_search(len(like), len(unlike), len(columns), depth, exact=exact, searches=searches)

    def new_leaders(room: int, sample: int | None) -> Leaders:
        near, far = (
            Likelihood(rows, query, spread, normaliser, sample_rows(rows, sample, seed))
            for rows, spread in ((like, like_spread), (unlike, unlike_spread))
        )
        far.put_nearest_first()
        return Leaders(near, far, room, log(delta) if delta > 0 else -inf)

    found = _search(new_leaders(top + SHORTLIST if plan.sample else top, plan.sample), plan)
    if plan.sample:
        found = _rescore(new_leaders(top, None), found)
    return Contrasts(
        [each._replace(columns=tuple(columns[c] for c in each.columns)) for each in found],
        _approximations(plan, top),
    )


def _search(leaders: Leaders, plan: Plan) -> list[Contrast]:
    if plan.width:
        walk_beam(leaders, plan.depth, plan.width)
    else:
        walk_tree(leaders, plan.depth)
    return leaders.found


def _rescore(leaders: Leaders, shortlist: list[Contrast]) -> list[Contrast]:
    for _, of_one_size in groupby(sorted((each.columns for each in shortlist), key=len), len):
        leaders.score(np.array(list(of_one_size), np.int32))
    return leaders.found


def _approximations(plan: Plan, top: int) -> list[str]:
    sentences = []
    if plan.width:
        sentences.append(
            f"There are too many subspaces to try them all, so only the best {plan.width:,} of "
            f"each size were extended, up to {plan.depth:,} columns. A better one may exist."
        )
    if plan.sample:
        sentences.append(
            f"Subspaces were compared on a sample of at most {plan.sample:,} rows of each class, "
            f"and the best {top + SHORTLIST:,} were scored on all rows. A better one may exist."
        )
    return sentences
