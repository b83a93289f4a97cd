"""The Bayesian chains have the stated chances, and their decoys are independent."""

import numpy as np
import pytest

from explanet import OptionError
from explanet.evaluation import bayesian_chains


@pytest.fixture(scope="module")
def model():
    return bayesian_chains(3, 2, 2, rows=100_000, seed=1)


def test_the_truth_names_the_columns(model):
    assert model.table.shape == (100_000, 2 * (3 + 2) + 1)
    assert model.last_steps == ["cause_1_3", "cause_2_3"]
    assert model.decoys == ["decoy_1_1", "decoy_1_2", "decoy_2_1", "decoy_2_2"]


def test_each_step_follows_the_one_before(model):
    table = model.table
    assert table.cause_2_1.mean() == pytest.approx(0.1, abs=0.01)
    chances = table.groupby(["cause_2_1", "cause_2_2"]).cause_2_3.mean()
    np.testing.assert_allclose(chances, [0.1, 0.7, 0.1, 0.7], atol=0.03)


def test_the_target_rises_once_if_any_chain_fires(model):
    means = model.table.groupby(model.last_steps).y.mean().to_numpy()
    expected = 2 * (1 - np.outer([0.9, 0.3], [0.9, 0.3]).ravel())
    np.testing.assert_allclose(means - means[0], expected - expected[0], atol=0.06)
    assert model.table.y.min() == 1


def test_decoys_are_shuffled_causes(model):
    table = model.table
    assert set(table[model.decoys].sum()) <= set(table.filter(like="cause").sum())
    correlations = table.corr()[model.decoys].drop(index=model.decoys)
    assert correlations.abs().max(axis=None) < 0.015


def test_the_seed_fixes_the_table():
    first, again, other = (bayesian_chains(2, 1, 2, rows=50, seed=seed).table for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_a_chain_needs_a_step():
    with pytest.raises(OptionError, match="at least 1 step"):
        bayesian_chains(0, 1, 1)
