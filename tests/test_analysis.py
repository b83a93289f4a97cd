"""Promises that hold for whole runs."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import explanet
from explanet.sources import parquet
from tests.tables import assert_predicates_select_the_scored_rows, base_table, mixed_table


@pytest.mark.parametrize("seed", range(9))
def test_stored_predicates_select_the_scored_rows(seed):
    frame = mixed_table(seed, rows=1_500, target=["real", "boolean", "rating"][seed % 3])
    # Built from NumPy arrays, Arrow keeps NaN as a value, and so does DuckDB.
    y = np.where(np.arange(1_500) % 11 == 0, np.nan, frame.y)
    table = pa.table(frame.drop(columns=["price", "y"])).append_column("y", pa.array(y))
    table = table.append_column("price", pa.array(frame.price.to_numpy()))
    result = explanet.explain(table, "y", where=[None, "count != 1 OR new"][seed % 2])
    assert len(result.subgroups) > 10
    assert_predicates_select_the_scored_rows(result, table)


def test_the_population_is_true_when_no_row_is_left_out():
    assert explanet.explain(base_table(), "y").run["population"] == "TRUE"


def rankings(result):
    return [result.subgroups.key.tolist(), result.rank().key.tolist(), result.seeds().key.tolist()]


@pytest.mark.parametrize("target", ["real", "boolean", "rating"])
@pytest.mark.parametrize("seed", range(2))
def test_units_and_row_order_do_not_change_the_ranking(target, seed):
    table = mixed_table(seed, rows=2_000, target=target).astype({"y": float})
    table["weight"] = np.random.default_rng(seed).normal(size=2_000) + table.y
    expected = rankings(explanet.explain(table, "y"))
    assert len(expected[0]) > 50
    for changed in (
        table.y + 273.15,
        table.y * 1.8 - 100,
        table.y * 1e-9,
        *[table.y / 10 + 1e6][: target != "real"],
    ):
        assert rankings(explanet.explain(table.assign(y=changed), "y")) == expected
    assert rankings(explanet.explain(table.assign(y=-table.y), "y", direction="low")) == expected
    assert rankings(explanet.explain(table.sample(frac=1, random_state=seed), "y")) == expected


def test_every_kind_of_source_gives_one_answer(tmp_path):
    table = mixed_table(3, rows=1_000)
    table.to_csv(tmp_path / "whole.csv", index=False)
    table[:300].to_parquet(tmp_path / "part-1.parquet")
    table[300:].to_parquet(tmp_path / "part-2.parquet")
    expected = explanet.explain(table, "y").subgroups
    for source in (
        tmp_path / "whole.csv",
        f"{tmp_path}/part-*.parquet",
        pa.table(table),
        pl.from_pandas(table),
    ):
        pd.testing.assert_frame_equal(explanet.explain(source, "y").subgroups, expected)


def test_given_subgroups_stay_as_they_are():
    given = ["g <> 'a'", "g = 'a'", "'a' = g", "g = 'z'"]
    result = explanet.explain(base_table(), "y", subgroups=given)
    assert result.subgroups.description.tolist() == ["g != 'a'", "g = 'a'", "g = 'z'"]
    assert result.subgroups["size"].tolist() == [400, 200, 0]
    assert result.notes == [
        "Left out 1 repeat among the given subgroups.",
        """No row meets "g = 'z'".""",
    ]
    assert "g = 'z'" not in result.seeds().description.tolist()

    capped = explanet.explain(base_table(), "y", subgroups=given, max_candidates=1)
    assert capped.subgroups.description.tolist() == ["g = 'a'"]


def test_a_file_that_is_read_in_place_must_not_change(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "MOST_CELLS_TO_COPY", 0)
    base_table().to_parquet(tmp_path / "t.parquet")
    result = explanet.explain(tmp_path / "t.parquet", "y")
    base_table()[:50].to_parquet(tmp_path / "t.parquet")
    with pytest.raises(explanet.SourceError, match="has changed"):
        result.rows(1)


@pytest.mark.parametrize("sentinel", [999_999_999_999, -3.4e38])
def test_a_huge_value_does_not_blur_the_means_of_other_rows(sentinel):
    table = base_table()
    table.loc[599, "y"] = sentinel
    [driver] = explanet.explain(table, "y").drivers.itertuples()
    assert (driver.mean, driver.sd) == pytest.approx(
        (table.y[:200].mean(), table.y[:200].std(ddof=0))
    )
    found = explanet.mine(table, "y", direction="high" if sentinel < 0 else "low").set_index(
        "description"
    )
    assert found["mean"]["g = 'a'"] == pytest.approx(table.y[:200].mean())


def test_seeds_come_with_falling_marginal_spreads():
    seeds = explanet.explain(mixed_table(0, rows=2_000), "y").seeds(k=5)
    assert seeds.seed_rank.tolist() == [1, 2, 3, 4, 5]
    assert seeds.marginal_spread.is_monotonic_decreasing


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_suport": 0.1}, explanet.OptionError, 'Did you mean "min_support"'),
        ({"min_support": 5}, explanet.OptionError, "less than or equal to 1, not 5"),
        ({"direction": "up"}, explanet.OptionError, "'high' or 'low'"),
        ({"depth": 7}, explanet.LimitError, "less than or equal to 6"),
        ({"where": "g = 'z'"}, explanet.SourceError, "No row"),
        ({"subgroups": ["g ="]}, explanet.PredicateError, "g ="),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        explanet.explain(base_table(), "y", **options)
