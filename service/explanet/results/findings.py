"""The ways to pick a short list from a result's subgroups."""

from collections.abc import Mapping
from typing import get_args

import numpy as np
import pyarrow as pa

from explanet.model.errors import OptionError, did_you_mean
from explanet.model.options import Method
from explanet.results.reader import Reader


def findings(result: Reader, method: Method, top: int | None) -> pa.Table:
    if method not in get_args(Method):
        raise OptionError(
            f'There is no method "{method}". {did_you_mean(method, get_args(Method))}'
        )
    if top is not None and top < 1:
        raise OptionError(f'Option "top" must be at least 1, not {top}.')
    return ordered(result.arrow("FROM subgroups ORDER BY subgroup_id"), method)[:top]


def ordered(subgroups: pa.Table, method: str) -> pa.Table:
    """Best first. Scores that differ only by rounding are ties, which go to the lower id."""
    column, sign = ("seed_rank", 1) if method == "seeds" else (method, -1)
    scores = sign * subgroups[column].to_numpy().astype(float)
    digits = 12 if method == "pagerank" else 9
    order = np.argsort(scores.round(digits), kind="stable")
    return subgroups.take(order[: np.count_nonzero(~np.isnan(scores))])


def with_columns(table: pa.Table, columns: Mapping[str, pa.Array]) -> pa.Table:
    return pa.table(dict(zip(table.column_names, table.columns, strict=True)) | dict(columns))
