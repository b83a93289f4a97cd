"""Whether a contrast search can be exact, and else what it gives up. Sizes decide, not clocks."""

from typing import NamedTuple

from explanet.model.errors import LimitError, counted
from explanet.subspaces.likelihood.walks import count_subspaces

# Work is counted in kernel terms: one row in one subspace.
MINUTE = 150_000_000_000
"""About what two cores sum in a minute."""
HOUR = 60 * MINUTE
TERMS_PER_SUBSPACE = 300
"""What it costs to list, weigh and rank a subspace."""
BEAM_WORK = MINUTE // 4
"""A wider beam seldom finds more, so it gets less than the whole minute."""
BEAM_WIDTHS = 20, 2_000
BEAM_DEPTH = 50
LEAST_SAMPLE = 500


class Plan(NamedTuple):
    depth: int
    width: int | None = None
    """Of the beam, if there is one."""
    sample: int | None = None
    """The most rows to use of each class, if not all."""


def plan_search(
    like: int, unlike: int, columns: int, depth: int, *, exact: bool, searches: int = 1
) -> Plan:
    """The plan for classes of so many rows. It counts on no help from the bounds.

    >>> plan_search(212, 356, 30, 5, exact=False), plan_search(212, 356, 30, 30, exact=False)
    (Plan(depth=5, width=None, sample=None), Plan(depth=30, width=2000, sample=None))
    """
    rows, subspaces = like + unlike, count_subspaces(columns, depth)
    if searches * subspaces * (rows + TERMS_PER_SUBSPACE) <= (HOUR if exact else MINUTE):
        return Plan(depth)
    if exact:
        raise LimitError(
            f"An exact search of up to {depth:,} of {counted(columns, 'column')} on "
            f"{counted(rows, 'row')} could take more than an hour. Lower --max-dim, choose fewer "
            "columns, or leave out --exact."
        )
    # A narrow beam over all rows misses less than a full search of a sample, since a few near
    # rows decide a likelihood. So rows are the last thing to give up.
    depth = min(depth, BEAM_DEPTH)
    extensions = sum(columns - size for size in range(1, depth))
    narrowest, widest = BEAM_WIDTHS
    affordable = BEAM_WORK // (searches * max(extensions, 1) * (rows + TERMS_PER_SUBSPACE))
    width = min(widest, max(narrowest, affordable))
    tried = searches * (columns + width * extensions)
    room = max(MINUTE // tried - TERMS_PER_SUBSPACE, LEAST_SAMPLE)
    if rows <= room:
        return Plan(depth, width)
    # A small class is kept whole, and leaves its room to the other.
    return Plan(depth, width, sample=max(room // 2, room - min(like, unlike)))
