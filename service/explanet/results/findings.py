"""The ways to pick a short list from a result's subgroups."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from explanet.covers.measures import nullable
from explanet.covers.population import Population
from explanet.discovery.baselines import gaps, greedy_wracc
from explanet.model.options import Method


def by_baseline(population: Population, subgroups: pa.Table, method: Method, top: int) -> pa.Table:
    """The two methods that need the rows."""
    from explanet.covers.parsing import parse_descriptions

    descriptions = parse_descriptions(subgroups["predicate"].to_pylist(), population.table)
    if method == "greedy-wracc":
        return subgroups.take(np.array(greedy_wracc(population, descriptions, top), int))
    with_gaps = with_columns(subgroups, {"gap": nullable(gaps(population, descriptions))})
    return ordered(with_gaps, "gap", population.metric.sd)


def ordered(subgroups: pa.Table, column: str, scale: float = 1.0) -> pa.Table:
    """Best first, without empty subgroups. Ties, also up to rounding, go to the lower id."""
    scores = subgroups[column].to_numpy().astype(float) / scale
    scores[subgroups["size"].to_numpy() == 0] = np.nan
    scores = scores if column == "seed_rank" else -scores
    order = np.argsort(scores.round(12 if column == "pagerank" else 9), kind="stable")
    return subgroups.take(order[: np.count_nonzero(~np.isnan(scores))])


def with_columns(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | dict(columns))
