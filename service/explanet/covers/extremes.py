"""A few wild values of the target, such as typing errors and sentinels, must not steer a search."""

import numpy as np

from explanet.covers.population import Population
from explanet.model.errors import counted

_MOST_EXTREMES = 10
_GAP = 10


def tame(population: Population, min_size: int) -> tuple[Population, list[str]]:
    """The population with its extreme values capped, and a note if it has any.

    Such values are too few to fill a subgroup, and ten times as far from the median as any other.
    """
    most = min(_MOST_EXTREMES, max(min_size - 1, 1), population.rows // 20)
    if population.target.positive or not most:
        return population, []
    seen = population.distribution
    median = seen.median
    values = np.where(seen.lows < median, seen.lows, seen.highs)
    distances = np.abs(values - median)
    outermost = np.argsort(-distances, kind="stable")[: most + 1]
    farthest = np.repeat(distances[outermost], np.minimum(seen.counts[outermost], most + 1))
    farthest = farthest[: most + 1]
    gaps = np.flatnonzero((farthest[:-1] > _GAP * farthest[1:]) & (farthest[1:] > 0))
    if not len(gaps):
        return population, []
    count = int(gaps[-1]) + 1
    is_usual = distances <= farthest[count]
    low, high = float(seen.lows[is_usual][0]), float(seen.highs[is_usual][-1])
    if low == high:
        return population, []
    wildest = values[distances == farthest[0]].max()
    note = (
        f'"{population.target.column}" is extreme in {counted(count, "row")}: it reaches '
        f"{wildest:,.12g}, while all other values lie between {low:,.4g} and {high:,.4g}. "
        "The search and the effects cap it there; means and edges use it as it is."
    )
    return population.capped(low, high), [note]
