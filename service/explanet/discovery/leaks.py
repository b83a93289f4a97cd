"""Columns that all but equal the target, which are usually recorded after the fact."""

from itertools import compress

import numpy as np

from explanet.discovery.drivers.language import RuleLanguage
from explanet.kernels.clauses import Forces
from explanet.model.errors import listing

_NEARLY_ALL = 0.97


def leak_notes(language: RuleLanguage) -> list[str]:
    """Ranks stand in for the target, so that a skewed copy of it is caught as well."""
    sample, starts = language.sample, language.offsets[:-1]
    _, places, counts = np.unique(sample.y, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[places] - len(sample) / 2
    sums, rows, *_ = language.scan((), Forces.plain(ranks, sample.weights)).T
    left = np.sum(ranks**2) - np.add.reduceat(sums**2 / np.maximum(rows, 1), starts)
    freedom = len(sample) - np.add.reduceat(rows > 0, starts, dtype=int)
    is_leak = (left < (1 - _NEARLY_ALL) * np.mean(ranks**2) * freedom) & (2 * freedom > len(sample))
    columns = dict.fromkeys(fine.axis.field.column for fine in compress(language.axes, is_leak))
    if not columns:
        return []
    return [
        f"{listing(columns)} all but {'determines' if len(columns) == 1 else 'determine'} the "
        "target, and may give it away. To look past that, use --ignore."
    ]
