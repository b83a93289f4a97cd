"""Tables as people really have them. Each starts from `base_table`, whose one driver is known."""

import csv
import json
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import explanet
from explanet import cli
from explanet.discovery import candidates
from tests.tables import assert_predicates_select_the_scored_rows, base_table

ROWS = np.arange(600)
IS_FIRST = ROWS < 200


def instead_of_g(values):
    return base_table().drop(columns="g").assign(x=values)


def the_driver(table, target="y", size=200, **options):
    result = explanet.explain(table, target, **options)
    assert result.drivers["size"].tolist() == [size]
    assert_predicates_select_the_scored_rows(result, table)
    return result.drivers.description[0], result


def has_note(result, *words):
    return any(all(word in note for word in words) for note in result.notes)


def test_the_base_table_needs_no_note():
    description, result = the_driver(base_table())
    assert (description, result.notes) == ("g = 'a'", [])


def test_rows_without_a_target_are_left_out_and_counted():
    table = base_table().assign(y=lambda t: t.y.mask(ROWS % 20 == 0))
    description, result = the_driver(table, size=190)
    assert description == "g = 'a'"
    assert has_note(result, "Left out 30 rows")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.assign(y=t.y.mask(ROWS == 3, np.inf)), {}, '"y" is infinite in 1 row'),
        (lambda t: t.assign(y=2.5), {}, "constant"),
        (lambda t: t.assign(y="Yes"), {}, "constant"),
        (lambda t: t.assign(y=np.nan), {}, "missing in every row"),
        (lambda t: t.assign(y=None), {}, "missing in every row"),
        (lambda t: t[:0], {}, "no rows"),
        (lambda t: t[["y"]], {}, "no column besides"),
        (lambda t: t.assign(y=t.g), {}, '"a", "b", "c".*--positive'),
        (lambda t: t.assign(y=t.g), {"positive": "z"}, 'never has the value "z".*"a", "b", "c"'),
        (lambda t: t.rename(columns={"y": "yy"}), {}, 'Did you mean "yy"'),
        (lambda t: t.assign(colour=1), {"ignore": ["color"]}, 'Did you mean "colour"'),
        (lambda t: t.assign(y=pd.Timestamp(0)), {}, "has no mean"),
        (lambda t: t, {"roles": {"g": "numeric"}}, "cannot be numeric"),
    ],
)
def test_what_cannot_be_explained_says_why(change, options, message):
    with pytest.raises(explanet.ExplanetError, match=message):
        explanet.explain(change(base_table()), "y", **options)


@pytest.mark.parametrize(
    ("yes", "no", "said"),
    [
        ("Yes", "No", "'Yes'"),
        ("true", "false", "'true'"),
        (True, False, "true"),
        (1, 0, "1"),
        (1.0, 0.0, "1"),
    ],
)
def test_a_yes_or_no_target_works_unasked(yes, no, said):
    _, result = the_driver(base_table().assign(y=np.where(IS_FIRST ^ (ROWS % 10 == 0), yes, no)))
    assert result.drivers["mean"][0] == pytest.approx(0.9)
    assert has_note(result, f"y = {said} counts as positive")


@pytest.mark.parametrize(
    "column",
    [
        pd.Series(ROWS % 37 / 3),
        pd.Series(ROWS % 5, dtype="Int64"),
        pd.Series(ROWS % 5, dtype="category"),
        pd.Series(list("uvw") * 200),
        pd.Series(list("uvw") * 200, dtype="category"),
        pd.Series(["only"] * 600),
        pd.Series([7.0] * 600),
        pd.Series([f"remark {row}" for row in ROWS]),
    ],
)
def test_being_missing_can_be_the_driver(column):
    description, result = the_driver(instead_of_g(column.mask(IS_FIRST)))
    assert (description, result.drivers.predicate[0]) == ("x is missing", '"x" IS NULL')


def test_nan_counts_as_missing():
    y = base_table().y
    description, _ = the_driver(pa.table({"x": np.where(IS_FIRST, np.nan, ROWS), "y": y}))
    assert description == "x is missing"
    description, _ = the_driver(
        pa.table({"x": np.where(ROWS >= 500, np.nan, 600.5 - ROWS), "y": y})
    )
    assert description == "x > 401"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (ROWS + 1, "x <= 200"),
        (ROWS + 63, "x <= 262"),
        ((ROWS + 0.5) * 1e-12, "x <= 2e-10"),
        ((ROWS + 0.5) * 1e200, "x <= 2e+202"),
        (((ROWS + 0.5) / 1000).astype(np.float32), "x <= 0.2"),
        ([Decimal(int(row)) / 100 for row in ROWS + 1], "x <= 2"),
        (pd.date_range("2023-06-15", periods=600).date, "x < '2024-01-01'"),
        (pd.date_range("2023-12-23 16:00", periods=600, freq="h"), "x < '2024-01-01'"),
        (
            pd.date_range("2023-12-23 17:00", periods=600, freq="h", tz="Europe/Berlin"),
            "x < '2024-01-01 00:00:00+00:00'",
        ),
    ],
)
def test_one_short_threshold_selects_exactly_the_rows(values, expected):
    assert the_driver(instead_of_g(values))[0] == expected


@pytest.mark.parametrize(
    ("zone", "is_high", "expected"),
    [
        (None, lambda t: t.day_of_week >= 5, "dayname(t) in ('Saturday', 'Sunday')"),
        (None, lambda t: t.month.isin([6, 7]), "month(t) between 6 and 7"),
        ("Asia/Tokyo", lambda t: t.hour >= 18, "hour(t at time zone 'Asia/Tokyo') >= 18"),
    ],
)
def test_weekday_month_and_hour_are_offered(zone, is_high, expected):
    moments = pd.date_range("2021-01-01", periods=3_000, freq="521min", tz=zone)
    table = pd.DataFrame(
        {"t": moments, "y": 5 * is_high(moments) + np.random.default_rng(0).normal(size=3_000)}
    )
    assert the_driver(table, size=is_high(moments).sum())[0] == expected


def test_rare_values_beside_a_dominant_one_are_found():
    x = np.where(ROWS < 30, ROWS + 1, 0)
    table = base_table().assign(y=lambda t: t.y - 8 * IS_FIRST + 8 * (x > 15), x=x)
    assert the_driver(table, size=15)[0] == "x >= 16"


@pytest.mark.parametrize("name", ["x", "store_id"])
def test_a_single_code_is_found(name):
    codes = np.random.default_rng(0).permutation(ROWS % 40) * 13 + 1_000
    table = pd.DataFrame({name: codes, "y": base_table().y - 8 * IS_FIRST + 8 * (codes == 1_221)})
    assert the_driver(table, size=15)[0] == f"{name} = 1221"


@pytest.mark.parametrize(
    "name", ["order", 'a b"c', "größe", "weight", "source", "c0", "{x}", "position", "$rows"]
)
@pytest.mark.parametrize("level", ["O'Hare", "x'); DROP TABLE t; --"])
def test_names_and_levels_stay_text(name, level):
    table = base_table().replace({"g": {"a": level}}).rename(columns={"g": name})
    description, result = the_driver(table, engine="sql")
    assert result.sql("FROM conditions WHERE subgroup_id = 1").operands[0] == [level]
    assert len(result.rows(description)) == result.intervene(1, by=description).overlap == 200


def test_a_copy_of_a_column_is_an_alias():
    description, result = the_driver(base_table().assign(h=lambda t: t.g.str.upper()))
    assert description == "g = 'a'"
    assert result.aliases.query("subgroup_id == 1").description.tolist() == ["h = 'A'"]


def test_useless_columns_are_skipped_with_a_note():
    useless = {
        "same": [1] * 600,
        "ticket": [f"T{row}" for row in ROWS],
        "customer_id": ROWS,
        "remark": [f"called {row // 2} times about the bill" for row in ROWS],
        "tags": [[1, 2]] * 600,
        "address": [{"city": "x"}] * 600,
    }
    description, result = the_driver(pa.table(base_table().to_dict("list") | useless))
    assert description == "g = 'a'"
    assert [name for name in useless if not has_note(result, "Skipped", f'"{name}"')] == []


@pytest.mark.parametrize("copy", [lambda y: y > 5, np.exp])
def test_a_column_that_gives_the_target_away_is_found_and_flagged(copy):
    noise = np.random.default_rng(1).normal(size=600)
    y = copy(base_table().y.sample(frac=1, random_state=0).to_numpy())
    result = explanet.explain(base_table().assign(y=y, later=y * (1 + noise / 1_000)), "y")
    assert result.drivers.description[0].startswith("later")
    assert has_note(result, '"later"', "give it away", "--ignore")


@pytest.mark.parametrize("row", [0, 599])
def test_no_driver_rests_on_one_extreme_row(row):
    table = base_table().assign(x=ROWS * 7 % 600)
    table.loc[row, "y"] = 1_000_000
    description, result = the_driver(table)
    assert description == "g = 'a'"
    assert has_note(result, "extreme", "1,000,000")


def test_asking_for_more_gives_what_exists():
    result = explanet.explain(base_table(), "y", k=500)
    assert len(result.findings("seeds", 500)) == len(result.findings("wracc", 500)) == 3
    assert len(result.findings("drivers", 500)) == 1
    assert len(explanet.mine(base_table(), "y", top=500)) == 3


def test_the_low_direction_mirrors_the_high():
    description, result = the_driver(base_table().assign(y=lambda t: -t.y), direction="low")
    assert description == "g = 'a'"
    assert result.drivers.effect[0] == pytest.approx(-8, abs=0.3)


@pytest.mark.parametrize("shift", [0, -50])
def test_there_is_no_lift_against_a_mean_that_is_not_positive(shift):
    _, result = the_driver(base_table().assign(y=lambda t: t.y - t.y.mean() + shift))
    assert result.subgroups.lift.isna().all()


def test_no_findings_pass_through_every_output(tmp_path, capsys):
    shuffled = base_table().assign(y=lambda t: np.random.default_rng(1).permutation(t.y))
    shuffled.to_csv(tmp_path / "t.csv", index=False)
    command = ["explain", str(tmp_path / "t.csv"), "--target", "y"]
    assert (
        cli.run([*command, "--out", str(tmp_path / "r.duckdb"), "--csv", str(tmp_path / "r.csv")])
        == 0
    )
    assert "Nothing stands out" in capsys.readouterr().out

    empty, full = (
        explanet.load(tmp_path / "r.duckdb", source=tmp_path / "t.csv"),
        explanet.explain(base_table(), "y"),
    )
    for method in ("drivers", "pagerank", "seeds", "wracc", "nracc", "gap", "greedy-wracc"):
        assert cli.run([*command, "--json", "--method", method]) == 0
        assert json.loads(capsys.readouterr().out, parse_constant=pytest.fail)["findings"] == []
        assert list(empty.findings(method)) == list(full.findings(method))
    assert list(pd.read_csv(tmp_path / "r.csv")) == list(full.drivers)
    assert (
        len(empty.rank())
        == len(empty.seeds())
        == len(empty.to_networkx())
        == len(empty.explainers("g = 'a'"))
        == 0
    )
    assert empty.source.select(empty.label_sql()).distinct().fetchall() == [(None,)]


@pytest.mark.parametrize(("columns", "depth"), [(500, 3), (14, 6)])
def test_a_huge_search_is_bounded_and_says_so(columns, depth, monkeypatch):
    monkeypatch.setattr(candidates, "EXPLAIN_BUDGET", candidates.EXPLAIN_BUDGET / 20)
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(600, columns))).add_prefix("x")
    result = explanet.explain(base_table().join(noise), "y", depth=depth)
    assert result.drivers.description.tolist() == ["g = 'a'"]
    assert has_note(result, "only the most promising")


def test_roles_are_shown_with_reasons_and_can_be_overridden():
    table = base_table().assign(
        size=["Low", "High", "Medium"] * 200,
        zip=ROWS % 7 + 10_001,
        day=pd.date_range("2020-01-01", periods=600),
        same=1,
    )
    roles = explanet.inspect(table).set_index("column")
    assert roles.role.to_dict() == {
        "g": "categorical", "y": "numeric", "size": "ordered", "zip": "categorical",
        "day": "datetime", "same": "skipped",
    }  # fmt: skip
    assert "weekday" in roles.reason["day"]
    overridden = explanet.inspect(table, roles={"zip": "numeric"}, ignore="g").set_index("column")
    assert overridden.role[["zip", "g"]].tolist() == ["numeric", "skipped"]


def test_an_ordered_column_gives_runs_of_levels():
    table = instead_of_g(np.repeat(["18-24", "<18", "25-34", "35-49", "50-64", "65+"], 100))
    assert the_driver(table)[0] == "x in ('<18', '18-24')"


def test_the_terminal_acts_on_no_markup_or_escape_code(tmp_path, capsys):
    name, level = "[red]g\x1b[2J", "[/bold]:smile:\x1b]0;title\x07\u202e"
    table = (
        base_table()
        .replace({"g": {"a": level}})
        .rename(columns={"g": name})
        .assign(**{f"{name}2": 1})
    )
    table.to_parquet(tmp_path / "t.parquet")
    for command in (["explain", "--target", "y"], ["inspect"], ["explain", "--target", "nope"]):
        cli.run([*command, str(tmp_path / "t.parquet")])
        shown = "".join(capsys.readouterr())
        assert r"[red]g\x1b[2J" in shown
        assert not {"\x1b", "\x07", "\u202e"} & set(shown)
    assert "[/bold]:smile:" in repr(explanet.explain(table, "y"))


def test_a_csv_export_holds_no_formula_and_spares_other_files(tmp_path):
    result = explanet.explain(
        instead_of_g(np.abs(ROWS - 100) * -1.0), "y", subgroups=["x > -100.5 AND x < 1"]
    )
    assert result.drivers.description[0].startswith("-100.5")
    for _ in range(2):
        result.to_csv(tmp_path / "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["description"], row["size"]) == ("'-100.5 < x < 1", "201")

    base_table().to_csv(tmp_path / "data.csv")
    with pytest.raises(explanet.ResultError, match="Will not replace"):
        result.to_csv(tmp_path / "data.csv")
    (tmp_path / "own.csv").write_text('"key","description","subgroup_id","predicate","remark"\n')
    with pytest.raises(explanet.ResultError, match="Will not replace"):
        result.to_csv(tmp_path / "own.csv")


def test_nanoseconds_with_a_time_zone_give_hours():
    at = pd.date_range("2024-01-01", periods=2_000, freq="h", tz="Europe/Berlin").as_unit("ns")
    table = pd.DataFrame({"at": at, "y": np.random.default_rng(0).normal(size=2_000)})
    result = explanet.explain(table.assign(y=table.y + (at.hour >= 18)), "y")
    [description] = result.drivers.description
    assert description.endswith("at time zone 'Europe/Berlin') >= 18")
    assert result.intervene(description, by="\"at\" >= '2024-01-10'").size == (at.hour >= 18).sum()
