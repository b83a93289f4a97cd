"""The latent cause, and its correct answers against an F1 computed from the rows."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from explanet import OptionError
from explanet.evaluation import latent_cause
from tests.tables import covers


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: rng.choice(["p", "q", "r"], 3_000) for name in "ab"})


def test_a_hidden_third_of_the_rows_is_two_higher(table):
    model = latent_cause(table)
    y = model.table.y
    assert model.cause.sum() == 1_000
    assert model.table.drop(columns="y").equals(table)
    figures = y.groupby(model.cause).agg(["mean", "std"])
    np.testing.assert_allclose(figures, [[0, 1], [2, 1]], atol=0.1)


def test_the_correct_subgroups_match_the_cause_best(table):
    model = latent_cause(table, count=4, seed=1)

    def f1(predicates):
        rows = covers(table, predicates)
        return 2 * (rows & model.cause).sum(axis=1) / (rows.sum(axis=1) + model.cause.sum())

    # Pairs of conditions hold a ninth of the rows, too few to compete.
    singles = [f"{name} = '{level}'" for name, level in product("ab", "pqr")]
    np.testing.assert_allclose(f1(model.correct), sorted(f1(singles), reverse=True)[:4])


def test_the_seed_fixes_the_pool(table):
    first, again, other = (latent_cause(table, count=5, pool=5, seed=seed) for seed in (1, 1, 2))
    assert first.correct == again.correct
    assert first.table.equals(again.table)
    assert set(first.correct) != set(other.correct)


def test_the_pool_must_hold_the_answers(table):
    with pytest.raises(OptionError, match="from 1 to the pool's 10, not 20"):
        latent_cause(table, pool=10)
