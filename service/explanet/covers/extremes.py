"""A few wild values of the target, such as typing errors and sentinels, must not steer a search."""

import numpy as np

from explanet.covers.population import Population
from explanet.model.errors import counted

# So few rows cannot show a pattern of their own.
_STRAYS = 10
_GAP = 10


def tamed_views(population: Population, min_size: int) -> list[tuple[Population, list[str]]]:
    """The population with its extreme values capped, and a note if it has any.

    Such values are too few to fill a subgroup, and ten times as far from the median as any other.
    More than a few may be errors, or the very events that matter, so a second view has them alone.
    """
    most = min(max(min_size - 1, 1), population.rows // 20)
    if population.target.positive or not most:
        return [(population, [])]
    seen = population.distribution
    median = seen.median
    values = np.where(seen.lows < median, seen.lows, seen.highs)
    distances = np.abs(values - median)
    outermost = np.argsort(-distances, kind="stable")
    farthest, counts = distances[outermost], np.cumsum(seen.counts[outermost])[:-1]
    # The values that are left must vary more than in a few rows.
    is_few = (counts <= most) & (2 * counts <= seen.counts[distances > 0].sum())
    gaps = np.flatnonzero((farthest[:-1] > _GAP * farthest[1:]) & (farthest[1:] > 0) & is_few)
    if not len(gaps):
        return [(population, [])]
    count, is_usual = int(counts[gaps[-1]]), distances <= farthest[gaps[-1] + 1]
    low, high = float(seen.lows[is_usual][0]), float(seen.highs[is_usual][-1])
    if low == high:
        return [(population, [])]
    wildest = float(values[distances == farthest[0]].max())
    facts = (
        f'"{population.target.column}" is extreme in {counted(count, "row")}: it reaches '
        f"{wildest:,.12g}, while all other values lie between {low:,.4g} and {high:,.4g}."
    )
    capped = f"{facts} The search and the effects cap it there; means and edges use it as it is."
    views = [(population.capped(low, high), [capped])]
    if count > _STRAYS:
        alone = f"{facts} The drivers are those of these rows. If they are errors, use --where."
        ends = (high, wildest) if wildest > high else (wildest, low)
        views.append((population.capped(*ends), [alone]))
    return views
