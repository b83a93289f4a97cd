"""Drivers on tables whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import explanet
from benchmarks.planted import plant, score
from explanet.discovery import discovering
from explanet.discovery.drivers import sample
from explanet.evaluation import bayesian_chains
from tests.tables import ask, assert_predicates_select_the_scored_rows, base_table, cover, covers


def customers(rows, seed=0):
    """Correlated columns of several kinds, so that every rule has look-alikes."""
    rng = np.random.default_rng(seed)
    age = rng.integers(18, 80, rows)
    plan = rng.choice(["basic", "plus", "max"], rows)
    return pd.DataFrame(
        {
            "age": age,
            "tenure": np.round(rng.random(rows) * (age - 17), 1),
            "plan": plan,
            "bill": np.round(rng.normal(40 + 25 * (plan == "max"), 12), 2),
            "region": rng.choice(list("NESWCX"), rows),
            "paperless": rng.choice(["yes", "no"], rows),
        }
    )


def with_effects(table, effects, seed=1):
    y = np.random.default_rng(seed).normal(size=len(table))
    return table.assign(y=y + sum(size * cover(table, rule) for rule, size in effects.items()))


def drivers_of(table, **options):
    return explanet.explain(table, "y", max_candidates=30, **options).drivers


@pytest.mark.parametrize(("kind", "least"), [("additive", 0.95), ("boolean", 0.85)])
def test_planted_rules_are_recovered(kind, least):
    cases = [plant(customers(8_000), seed, kind) for seed in range(5)]
    scores = [score(case, drivers_of(case.table).predicate) for case in cases]
    assert np.mean(scores, axis=0).min() >= least


@pytest.mark.parametrize("noise", ["normal", "log-normal", "rare"])
def test_noise_seldom_gives_a_driver(noise):
    table, alarms = customers(2_000), 0
    for seed in range(20):
        z = np.random.default_rng(seed).normal(size=2_000)
        y = {"normal": z, "log-normal": np.exp(1.5 * z), "rare": z > 2.33}[noise]
        result = explanet.explain(table.assign(y=y), "y")
        alarms += len(result.drivers) > 0 or (result.subgroups.p_value <= 0.05).any()
    assert alarms <= 2


def test_the_last_steps_of_chains_are_the_drivers():
    model = bayesian_chains(3, 4, 3, seed=0)
    assert set(drivers_of(model.table).description) == {
        f"{step} = true" for step in model.last_steps
    }


def test_effects_and_intervals_are_those_of_robust_least_squares():
    table = with_effects(customers(5_000), {"plan = 'max'": 2, "age >= 60": 1})
    drivers = drivers_of(table)
    assert drivers.description.tolist() == ["plan = 'max'", "age >= 60"]

    x, y = np.column_stack([*covers(table, drivers.predicate), np.ones(5_000)]), table.y.to_numpy()
    inverse = np.linalg.inv(x.T @ x)
    slopes = inverse @ x.T @ y
    residuals = y - x @ slopes
    scaled = residuals / (1 - np.sum(x @ inverse * x, axis=1))
    errors = np.sqrt(np.diag(inverse @ (x.T * scaled**2) @ x @ inverse))
    np.testing.assert_allclose(drivers.effect, slopes[:2])
    np.testing.assert_allclose(drivers.effect_high - drivers.effect, 1.96 * errors[:2], rtol=1e-4)
    np.testing.assert_allclose(
        drivers.explained_share, slopes[:2] * x.mean(axis=0)[:2] / (y.mean() - slopes[2])
    )
    assert drivers.variance_share.sum() == pytest.approx(1 - residuals.var() / y.var())


def test_thresholds_are_short_and_levels_come_in_sets():
    table = with_effects(customers(6_000), {"bill > 65": 1.5, "region IN ('N', 'S', 'X')": 1})
    assert set(drivers_of(table).description) == {"bill > 65", "region in ('N', 'S', 'X')"}


def test_a_set_of_levels_that_are_each_too_rare_is_found():
    table = with_effects(stores(count=300), {"store < 's012'": 3})
    assert drivers_of(table)["size"].tolist() == [np.sum(table.store < "s012")]


def stores(rows=20_000, count=400):
    codes = np.random.default_rng(0).integers(0, count, rows)
    return pd.DataFrame({"store": [f"s{each:03}" for each in codes]})


@pytest.mark.parametrize("is_boolean", [False, True])
def test_a_rare_level_is_noted_and_not_padded_with_innocent_ones(is_boolean):
    table = with_effects(stores(), {"store = 's007'": 3})
    table["y"] = table.y > 1.5 if is_boolean else table.y
    result = explanet.explain(table, "y")
    assert result.drivers.empty
    assert "store = 's007'. A lower --min-support" in result.notes[-1]
    lowered = explanet.explain(table, "y", min_support=0.001)
    assert lowered.drivers.description.tolist() == ["store = 's007'"]
    assert not any("--min-support" in note for note in lowered.notes)


def test_a_level_of_one_lucky_row_does_not_join_a_set():
    table = with_effects(stores(6_000, 20), {"store IN ('s001', 's002')": 1})
    table.loc[0] = "lucky", 1.5
    assert drivers_of(table).description.tolist() == ["store in ('s001', 's002')"]


@pytest.mark.parametrize(("days", "is_period"), [(400, True), (800, False)])
def test_a_month_that_occurs_once_is_shown_as_a_range_of_dates(days, is_period):
    offsets = np.random.default_rng(0).integers(0, days, 6_000)
    table = pd.DataFrame({"day": (np.datetime64("2023-01-01") + offsets).tolist()})
    table = with_effects(table, {"month(day) = 6": 2})
    [predicate] = drivers_of(table).predicate
    assert ("2023-0" in predicate) == is_period
    assert np.array_equal(cover(table, predicate), cover(table, "month(day) = 6"))


def test_the_cap_is_noted_only_if_that_many_drivers_are_left(monkeypatch):
    table = with_effects(customers(3_000), {"plan = 'max'": 2, "age >= 60": 1})
    assert "Stopped at 2 drivers" in explanet.explain(table, "y", max_drivers=2).notes[-1]
    confirmed = discovering._confirmed
    monkeypatch.setattr(
        discovering, "_confirmed", lambda rows, model: confirmed(rows, model.without(1))
    )
    result = explanet.explain(table, "y", max_drivers=2)
    assert len(result.drivers) == 1
    assert not any("Stopped" in note for note in result.notes)


def test_a_weak_driver_survives_beside_a_strong_one_and_under_any_cap():
    table = with_effects(
        customers(6_000), {"plan = 'max'": 20, "paperless = 'no' AND age < 40": 0.6}
    )
    result = explanet.explain(table, "y", max_candidates=1)
    assert result.drivers.description.tolist() == ["plan = 'max'", "age <= 39 and paperless = 'no'"]
    assert set(result.drivers.subgroup_id) <= set(result.subgroups.subgroup_id)


def test_a_proxy_is_explained_away_and_an_independent_driver_explains_nothing():
    rng = np.random.default_rng(0)
    s, t = rng.random((2, 6_000)) < 0.3
    table = pd.DataFrame({"s": s, "t": t, "proxy": s ^ (rng.random(6_000) < 0.1)})
    result = explanet.explain(with_effects(table, {"s": 1, "t": 3}), "y")
    assert result.drivers.description.tolist() == ["t = true", "s = true"]

    explainers = result.explainers("proxy").set_index("driver").explained_away
    assert explainers["s = true"] > 0.85
    assert explainers["t = true"] < 0.15
    assert result.intervene("s", by="t").z > 20
    assert result.intervene("s", by="t").explained_away < 0.1
    assert result.intervene("proxy").explained_away > 0.85
    look_alikes = result.look_alikes.query("description == 'proxy = true'")
    assert look_alikes.driver.tolist() == ["s = true"]
    assert "explains away proxy = true" in repr(result)


def test_a_wide_segment_does_not_explain_away_what_stands_out_inside_it():
    table = base_table().assign(row=np.random.default_rng(0).permutation(600))
    for wide in ("row > 0", "row > 3", "g != 'c'"):
        assert explanet.intervene(table, "y", "g = 'a'", by=wide).explained_away < 0.05


def test_a_refined_driver_has_aliases():
    table = with_effects(customers(4_000), {"age >= 53": 4}).assign(born=lambda t: 2020 - t.age)
    result = explanet.explain(table, "y")
    assert result.drivers.description.tolist() == ["age >= 53"]
    assert result.aliases.query("subgroup_id == 1").description.tolist() == ["born <= 1967"]


def test_labels_and_rows_follow_the_predicates():
    table = with_effects(customers(3_000), {"plan = 'max'": 2, "age >= 60": 1})
    result = explanet.explain(table, "y")
    first, second = covers(table, result.drivers.predicate)
    labels = np.array(ask(table, f"SELECT {result.label_sql()} FROM source")[0].to_pylist())
    expected = np.where(first, "plan = 'max'", np.where(second, "age >= 60", None))
    assert labels.tolist() == expected.tolist()
    assert result.rows(result.drivers.subgroup_id[1]).y.tolist() == table.y[second].tolist()


def test_with_given_subgroups_drivers_are_picked_among_them():
    table = with_effects(customers(4_000), {"plan = 'max'": 2, "age >= 60": 1})
    given = ["bill > 55", "plan = 'max' OR plan = 'gone'", "age >= 58", "region = 'N'"]
    assert drivers_of(table, subgroups=given).subgroup_id.tolist() == [2, 3]


@pytest.mark.parametrize("options", [{}, {"subgroups": ["region = 'N'", "plan = 'max'"]}])
@pytest.mark.parametrize("is_rare_event", [False, True])
def test_a_sample_finds_the_driver_whatever_the_order_of_the_rows(
    monkeypatch, is_rare_event, options
):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 3_000)
    table = with_effects(customers(60_000)[["plan", "region"]], {"plan = 'max'": 0.6})
    table["y"] = table.y > 3 if is_rare_event else table.y
    result = explanet.explain(table, "y", **options)
    assert result.drivers.description.tolist() == ["plan = 'max'"]
    assert "chosen on a sample of 3,0" in result.notes[-1]
    assert_predicates_select_the_scored_rows(result, table)
    shuffled = explanet.explain(table.sample(frac=1, random_state=0), "y", **options)
    pd.testing.assert_frame_equal(shuffled.drivers, result.drivers)


def test_on_a_million_rows_a_significant_trifle_is_no_driver():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((1_000_000, 2)) < 0.5, columns=["strong", "trifle"])
    result = explanet.explain(with_effects(table, {"strong": 0.5, "trifle": 0.02}), "y")
    assert result.drivers.description.tolist() == ["strong = true"]
    assert result.subgroups.set_index("description").p_value["trifle = true"] < 1e-6


@pytest.mark.parametrize("method", ["pagerank", "seeds", "wracc", "nracc", "gap", "greedy-wracc"])
def test_every_method_lists_the_obvious_subgroup_first(method):
    assert explanet.explain(base_table(), "y").findings(method, 1).description.tolist() == [
        "g = 'a'"
    ]
