"""Other ways to say what a driver says."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from explanet.discovery.drivers.axes import FineAxis
from explanet.discovery.drivers.language import RuleLanguage, splits
from explanet.discovery.drivers.model import Clause, Rule
from explanet.discovery.drivers.sample import unpack
from explanet.kernels.clauses import Forces
from explanet.model.description import Description
from explanet.model.metric import Integers

_MOST_LEVELS = 3


def aliases_of(language: RuleLanguage, rule: Rule) -> Iterator[Description]:
    """Rules that differ in the column of one condition, and select the same rows of the sample."""
    sample, offsets = language.sample, language.offsets
    inside = unpack(rule.cover, len(sample)).astype(float)
    counting = Forces.plain(inside, sample.weights)
    taken = {clause.axis for clause in rule.clauses}
    for _, rest in splits(rule.clauses):
        held, rows, *_ = language.scan(rest, counting).T
        is_clean = np.add.reduceat(held * (rows - held), offsets[:-1]) == 0
        for axis in sorted(set(np.flatnonzero(is_clean).tolist()) - taken):
            own, fine = slice(offsets[axis], offsets[axis + 1]), language.axes[axis]
            runs = _separating(fine, held[own] > 0, rows[own] > held[own])
            if runs is not None:
                alias = language.rule((*rest, Clause(axis, fine.bins_of_runs(runs))))
                if np.array_equal(alias.cover, rule.cover):
                    yield alias.description


def _separating(
    fine: FineAxis, held: NDArray[np.bool], shunned: NDArray[np.bool]
) -> Integers | None:
    """The scan bins of the simplest condition that may take the held ones, but no shunned one."""
    (named, present, is_ordered), runs = fine.layout, np.flatnonzero(held)
    if runs[-1] == present:
        return runs if len(runs) == 1 else None
    if is_ordered:
        start = runs[0] if shunned[: runs[0]].any() else 0
        stop = runs[-1] if shunned[runs[-1] : present].any() else present - 1
        return np.arange(start, stop + 1)
    if shunned[:present].sum() < min(len(runs), 2) and not shunned[named:present].any():
        return np.flatnonzero(~shunned[:present])
    return runs if len(runs) <= _MOST_LEVELS and runs[-1] < named else None
