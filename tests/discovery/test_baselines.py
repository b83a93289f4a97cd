"""The gap and greedy WRAcc against their definitions in plain NumPy."""

from itertools import combinations

import numpy as np
import pytest

from explanet import LimitError
from explanet.analysis import read
from explanet.covers import selection
from explanet.covers.parsing import parse_descriptions
from explanet.covers.population import select_population
from explanet.discovery.baselines import gaps, greedy_wracc
from explanet.model.options import MetricOptions
from tests.tables import base_table, cover, covers, mixed_table

CONDITIONS = ["colour = 'r'", "count >= 2", "price < 10", "new", "shape != 'box'", "count IS NULL"]
SUBGROUPS = [each for length in (1, 2, 3) for each in combinations(CONDITIONS, length)]
PREDICATES = [" AND ".join(each) for each in SUBGROUPS]
CASES = [
    (seed, target, direction)
    for seed, target in enumerate(["real", "boolean", "rating"])
    for direction in ("high", "low")
]


def prepared(table, predicates, direction="high"):
    options = MetricOptions.of({"target": "y", "direction": direction})
    population = select_population(read(table, options), options)
    return population, parse_descriptions(predicates, population.table)


def oriented(table, direction):
    return table.y.to_numpy(float) * (1 if direction == "high" else -1)


@pytest.mark.parametrize(("seed", "target", "direction"), CASES)
def test_gaps_match_the_definition(seed, target, direction):
    table = mixed_table(seed, target=target)
    y = oriented(table, direction)
    means = {(): y.mean()} | {
        subgroup: y[rows].mean() if rows.any() else np.nan
        for subgroup, rows in zip(SUBGROUPS, covers(table, PREDICATES), strict=True)
    }
    expected = [
        means[each] - np.max([mean for other, mean in means.items() if set(other) < set(each)])
        for each in SUBGROUPS
    ]
    assert np.isnan(expected).any()
    np.testing.assert_allclose(gaps(*prepared(table, PREDICATES, direction)), expected, atol=1e-9)


def test_a_generalisation_need_not_be_among_the_subgroups():
    table = mixed_table(0)
    alone = gaps(*prepared(table, PREDICATES[21:22]))
    assert alone == gaps(*prepared(table, PREDICATES))[21]


def test_the_gap_refuses_a_description_with_too_many_subsets():
    long = " AND ".join(f"g != 'level {number}'" for number in range(13))
    with pytest.raises(LimitError, match="This one has 13"):
        gaps(*prepared(base_table(), [long]))


@pytest.mark.parametrize(("seed", "target", "direction"), CASES)
def test_greedy_wracc_matches_the_definition(seed, target, direction):
    table = mixed_table(seed, target=target)
    y, left, expected = oriented(table, direction), np.ones(len(table), bool), []
    while left.any():
        rows = covers(table, PREDICATES) & left
        scores = (rows @ (y - y[left].mean()) / np.sqrt(rows.sum(axis=1).clip(1))).round(9)
        if scores.max() <= 0:
            break
        expected.append(scores.argmax())
        left &= ~cover(table, PREDICATES[expected[-1]])
    assert greedy_wracc(*prepared(table, PREDICATES, direction), 100) == expected
    assert greedy_wracc(*prepared(table, PREDICATES, direction), 2) == expected[:2]


def test_greedy_wracc_ignores_the_order_and_partitions_of_rows(monkeypatch):
    table = mixed_table(3)
    expected = greedy_wracc(*prepared(table, PREDICATES), 20)
    monkeypatch.setattr(selection, "PARTITION_ROWS", 70)
    assert greedy_wracc(*prepared(table.sample(frac=1, random_state=0), PREDICATES), 20) == expected


def test_of_equal_covers_greedy_wracc_takes_the_first_only():
    assert greedy_wracc(*prepared(base_table(), ["g != 'z'", "g < 'b'", "g = 'a'"]), 5) == [1]


def test_no_subgroups():
    population, _ = prepared(base_table(), ["g = 'a'"])
    assert gaps(population, []).tolist() == greedy_wracc(population, [], 5) == []
