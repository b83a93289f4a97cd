import numpy as np
import pandas as pd
import pytest

from explanet.analysis import read
from explanet.covers import selection
from explanet.covers.population import select_population
from explanet.covers.sampling import draw
from explanet.model.options import MetricOptions


def sample_of(table, wanted):
    options = MetricOptions.of({"target": "y"})
    population = select_population(read(table, options), options)
    levels, weights, [x] = draw(population, ["x"], ["x"], wanted)
    return pd.DataFrame({"x": x.to_numpy(), "level": levels, "weight": weights})


def table_of(values, target, rows=40_000):
    rng = np.random.default_rng(values)
    y = rng.random(rows) < 0.02 if target == "rare" else rng.normal(size=rows)
    return pd.DataFrame({"x": rng.integers(0, values, rows), "y": y})


@pytest.mark.parametrize("values", [3, 10**9])
@pytest.mark.parametrize("target", ["rare", "real"])
def test_neither_order_nor_partitions_change_the_sample(monkeypatch, values, target):
    table = table_of(values, target)
    expected = sample_of(table, 2_000)
    monkeypatch.setattr(selection, "PARTITION_ROWS", 1_111)
    pd.testing.assert_frame_equal(sample_of(table.sample(frac=1, random_state=0), 2_000), expected)
    assert len(expected) == pytest.approx(2_000, rel=0.08)
    assert expected.weight.sum() == pytest.approx(len(table), rel=0.1)


def test_repeated_rows_are_drawn_in_proportion():
    table = table_of(3, "rare")
    drawn = sample_of(table, 2_000).groupby(["x", "level"]).weight
    missed = drawn.sum().to_numpy() - table.groupby(["x", "y"]).size().to_numpy()
    assert np.all(np.abs(missed) <= drawn.max())


def test_every_row_of_a_rare_event_is_kept():
    table = table_of(10**9, "rare")
    drawn = sample_of(table, 2_000)
    assert sorted(drawn.x[drawn.level == 1]) == sorted(table.x[table.y])


def test_a_new_extreme_leaves_nearly_all_of_the_sample():
    table = table_of(10**9, "real")
    edited = table.assign(y=table.y.mask(table.y == table.y.min(), -5))
    assert sample_of(edited, 2_000).x.isin(sample_of(table, 2_000).x).mean() > 0.97


def test_the_targets_units_do_not_change_the_sample():
    table = table_of(10**9, "real")
    rescaled = table.assign(y=1.8 * table.y + 32)
    assert sample_of(rescaled, 2_000).x.tolist() == sample_of(table, 2_000).x.tolist()
