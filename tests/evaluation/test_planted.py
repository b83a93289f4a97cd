"""The benchmark's planted rules meet their definition, and its score counts as stated."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import Planted, jaccard, plant, score
from tests.tables import covers, mixed_table


@pytest.mark.parametrize("seed", range(4))
def test_the_rules_are_distinct_and_make_the_target(seed):
    columns = mixed_table(seed, rows=20_000)
    table, rules = plant(columns, seed)
    rows = covers(table, rules)
    assert sorted(rule.count(" AND ") for rule in rules) == [0, 1, 2]
    assert all(0.05 <= share <= 0.3 for share in rows.mean(axis=1))
    assert all(jaccard(*pair) < 0.25 for pair in combinations(rows, 2))
    np.testing.assert_allclose(np.linalg.lstsq(rows.T, table.y)[0], [1, 0.7, 0.5], atol=0.1)

    table, same_rules = plant(columns, seed, "boolean")
    rates = np.select(list(rows), [0.6, 0.45, 0.35], 0.08)
    assert same_rules == rules
    np.testing.assert_allclose(table.y.groupby(rates).mean(), np.unique(rates), atol=0.05)


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        (["x < 8", "x >= 90"], (1, 1)),
        (["x < 7"], (0, 0)),
        (["x < 10", "x < 9"], (0.5, 0.5)),
        (["x = 50"] * 5 + ["x < 10"], (0, 0)),
        ([], (0, 0)),
    ],
)
def test_recall_and_precision(findings, expected):
    planted = Planted(pd.DataFrame({"x": range(100)}), ["x < 10", "x >= 90"])
    assert score(planted, findings) == expected
