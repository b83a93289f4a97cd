"""Two earlier cures for redundant subgroups, which the paper compares its network with."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from explanet.covers.bitmaps import Covers, cover_totals, sizes_and_totals, total_over_covers
from explanet.covers.population import Population
from explanet.kernels.bitmaps import conjunctions
from explanet.model.description import Description
from explanet.model.errors import LimitError
from explanet.model.metric import Floats, Integers

MAX_GAP_CONDITIONS = 12
_TIE_DECIMALS = 9


def gaps(population: Population, descriptions: Sequence[Description]) -> Floats:
    """How far each subgroup's mean lies beyond that of its best generalisation.

    A generalisation keeps only some of the conditions, or none. The gap is in the target's units
    and positive in the direction sought. An empty cover has none: NaN.
    """
    if not descriptions:
        return np.zeros(0)
    wider = [_generalisations(each) for each in descriptions]
    measured = list({*descriptions}.union(*wider))
    sizes, totals = cover_totals(population, measured)
    excess = population.metric.excess(sizes, totals) / np.where(sizes > 0, sizes, np.nan)
    mean_of = dict(zip(measured, excess.tolist(), strict=True))
    return np.array(
        [
            mean_of[each] - max(mean_of[other] for other in others)
            for each, others in zip(descriptions, wider, strict=True)
        ]
    )


def _generalisations(description: Description) -> list[Description]:
    terms = description.terms
    if len(terms) > MAX_GAP_CONDITIONS:
        raise LimitError(
            f"The gap compares a subgroup with every subset of its conditions, and takes at most "
            f"{MAX_GAP_CONDITIONS}. This one has {len(terms)}: {description}. Shorten it, or "
            "choose another method."
        )
    kept = (some for length in range(1, len(terms)) for some in combinations(terms, length))
    return [Description(), *map(Description, kept)]


def greedy_wracc(
    population: Population, descriptions: Sequence[Description], count: int
) -> list[int]:
    """Sequential covering: take the best WRAcc on the rows that remain, remove its rows, repeat.

    Gives up to `count` indices in the order picked, and stops early when no subgroup lies above
    the mean of the remaining rows. Ties go to the lowest index.
    """
    # The whole table comes last, so the remaining rows are summed like any other cover.
    everything = [*descriptions, Description()]
    picks: list[int] = []
    while len(picks) < count:
        remaining = partial(_sums_without, picks)
        sizes, totals = total_over_covers(population, everything, remaining, "Covering the rows")
        scores = _wracc_against_last(sizes, totals, population.metric.sd_units)
        if scores.max() <= 0:
            break
        picks.append(int(scores.argmax()))
    return picks


def _wracc_against_last(sizes: Integers, totals: Integers, sd_units: float) -> Floats:
    """Any sd gives the same order, so the whole table's stands in for that of the rows left."""
    rows = np.maximum(sizes, 1)
    scores: Floats = (totals / rows - totals[-1] / rows[-1]) * np.sqrt(sizes) / sd_units
    return scores.round(_TIE_DECIMALS)


def _sums_without(picks: list[int], covers: Covers) -> Integers:
    """Clearing a row from every condition clears it from every cover."""
    removed = np.bitwise_or.reduce(conjunctions(covers.conditions, covers.members[picks]))
    return sizes_and_totals(covers._replace(conditions=covers.conditions & ~removed))
