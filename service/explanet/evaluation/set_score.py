"""The paper's pattern set score (PSS): large, deviating, varied subgroups that cover the table."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from explanet.evaluation.membership import membership
from explanet.model.errors import ColumnError, did_you_mean
from explanet.model.metric import Floats

PARTS = ["size", "nracc", "entropy", "coverage"]


def pattern_set_scores(
    table: pd.DataFrame, target: str, answers: Mapping[str, Iterable[str]]
) -> pd.DataFrame:
    """Compare sets of SQL predicates, one set per method. Gives a row per method:

    - `size` and `nracc`: the averages over its subgroups;
    - `entropy`: of the rows' patterns of membership, in bits;
    - `coverage`: the share of rows in at least one subgroup;
    - `score`: the geometric mean of the four, each divided by its best value among the methods.

    Rows without a target are left out. A set that covers nothing scores 0, and so does one that
    lies below the mean on average.

    >>> table = pd.DataFrame({"x": [1, 2, 3, 4], "y": [0, 0, 1, 1]})
    >>> pattern_set_scores(table, "y", {"half": ["x > 2"], "top": ["x > 3"]}).round(2)
          size  nracc  entropy  coverage  score
    half   2.0   0.87     1.00      0.50   1.00
    top    1.0   0.87     0.81      0.25   0.67
    """
    if target not in table:
        raise ColumnError(f'There is no column "{target}". {did_you_mean(target, map(str, table))}')
    table = table.dropna(subset=target)
    if not pd.api.types.is_numeric_dtype(table[target]) or table[target].nunique() < 2:
        raise ColumnError(f'The target "{target}" must be a number or a Boolean, and must vary.')
    y = table[target].to_numpy(float)
    z = (y - y.mean()) / y.std(ddof=1)
    measured = [_parts(membership(table, predicates), z) for predicates in answers.values()]
    parts = pd.DataFrame(measured, index=list(answers), columns=PARTS)
    relative = (parts.clip(lower=0) / parts.max()).fillna(0)
    return parts.assign(score=relative.prod(axis=1) ** (1 / len(PARTS)))


def _parts(covers: NDArray[np.bool_], z: Floats) -> list[float]:
    if not covers.any():
        return [0.0] * len(PARTS)
    sizes = covers.sum(axis=1)
    shares = np.unique(np.packbits(covers, axis=0), axis=1, return_counts=True)[1] / len(z)
    return [
        sizes.mean(),
        (covers @ z / np.maximum(sizes, 1)).mean(),
        (shares * np.log2(1 / shares)).sum(),
        covers.any(axis=0).mean(),
    ]
