"""From a cover's sums to the figures that users read."""

import math
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from explanet.model.description import Description
from explanet.model.metric import Floats, Integers, Metric


def measures(
    metric: Metric,
    descriptions: Sequence[Description],
    sizes: Integers,
    totals: Integers,
    mean: Floats,
) -> dict[str, pa.Array]:
    """The columns that `mine` and `explain` share. An empty cover has no mean."""
    rows = np.where(sizes > 0, sizes, np.nan)
    nracc = metric.excess(sizes, totals) / rows / metric.sd
    return {
        "key": pa.array([each.key for each in descriptions], pa.string()),
        "description": pa.array([str(each) for each in descriptions], pa.string()),
        "predicate": pa.array([each.sql for each in descriptions], pa.string()),
        "size": pa.array(sizes),
        "share": nullable(sizes / metric.rows),
        "mean": nullable(mean),
        "lift": nullable(mean / (metric.mean if _has_lift(metric) else np.nan)),
        "nracc": nullable(nracc),
        "wracc": nullable(nracc * np.sqrt(rows)),
    }


def nullable(values: Floats) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))


def _has_lift(metric: Metric) -> bool:
    """A ratio to a mean that is negative, or could as well be, would mislead."""
    return metric.scale.low >= 0 or metric.mean > 3 * metric.sd / math.sqrt(metric.rows)
