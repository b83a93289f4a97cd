import numpy as np
import pandas as pd

from explanet.analysis import explain_table, read
from explanet.model.options import ExplainOptions
from explanet.workspace.history import continue_history
from tests.service.orders import orders


def followed(*runs):
    """The last result of a series of tables, each with its own options if it is a pair."""
    earlier = {}
    for run in runs:
        rows, given = run if isinstance(run, tuple) else (run, {})
        options = ExplainOptions.of({"target": "returned", **given})
        result = explain_table(table := read(rows, options), options)
        continue_history(result.connection(), table, earlier, "")
        earlier = {name: result.arrow(f"FROM {name}") for name in ("runs", "history", "changes")}
    return result


def changes(result):
    return set(
        result.changes[["run_id", "change", "description"]].itertuples(index=False, name=None)
    )


def test_a_threshold_that_moves_a_little_is_the_same_driver():
    result = followed(orders(), orders(heavy_from=75))
    assert not changes(result)
    series = result.history.groupby("series_id").description.agg(list).tolist()
    assert series == [["region = 'north'"] * 2, ["weight >= 70", "weight >= 75"]]


def test_new_gone_stronger_and_weaker():
    result = followed(orders(), orders(north=5, rush=2), orders(north=0, rush=1), orders(rush=1))
    assert changes(result) == {
        (2, "stronger", "region = 'north'"),
        (2, "new", "rush = true"),
        (3, "gone", "region = 'north'"),
        (3, "weaker", "rush = true"),
        (4, "new", "region = 'north'"),
    }
    assert result.history.groupby("description").series_id.nunique().max() == 1
    [weaker] = result.changes.query("change == 'weaker'").itertuples()
    assert (round(weaker.previous_effect), round(weaker.effect)) == (2, 1)


def test_a_slow_drift_is_reported_once_it_adds_up():
    result = followed(*(orders(north=effect) for effect in (3, 3.2, 3.4, 3.6)))
    assert changes(result) == {(3, "stronger", "region = 'north'")}


def test_drivers_of_another_metric_are_other_drivers():
    table = orders().assign(double=lambda rows: 2 * rows.returned)
    result = followed(
        (table, {"ignore": "double"}), (table, {"target": "double", "ignore": "returned"})
    )
    assert sorted(result.changes.change) == ["gone", "gone", "new", "new"]


def test_runs_without_drivers_are_followed_too():
    quiet = orders(north=0, heavy_from=100)
    result = followed(quiet, orders(north=0), quiet)
    assert changes(result) == {(2, "new", "weight >= 70"), (3, "gone", "weight >= 70")}
    assert result.sql("FROM runs").run_id.tolist() == [1, 2, 3]


def test_one_set_of_drivers_in_place_of_its_equal_is_no_news():
    rng = np.random.default_rng(0)
    first, second = rng.random((2, 4_000))
    table = pd.DataFrame({"a": first > 0.7, "b": second > 0.7})
    noise = rng.normal(size=4_000)
    # With room for one driver, either of two equal effects may take it.
    one, other = (
        (
            table.assign(returned=noise + (2 + lead) * table.a + (2 - lead) * table.b),
            {"max_drivers": 1},
        )
        for lead in (0.09, -0.09)
    )
    result = followed(one, other)
    assert result.history.description.tolist() == ["a = true", "b = true"]
    assert not changes(result)


def test_drivers_of_rare_extremes_are_followed_on_those_extremes():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"a": rng.random(40_000) < 0.2})
    luck, noise = rng.random(40_000), rng.normal(size=40_000)
    result = followed(
        *(table.assign(returned=noise + 5_000 * (table.a & (luck < rate))) for rate in (0.01, 0.03))
    )
    assert changes(result) == {(2, "stronger", "a = true")}
