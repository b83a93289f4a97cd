"""The questions about a row, asked of tables."""

import json
import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import explanet
from explanet import cli
from explanet.subspaces.density import plan as density_plan
from explanet.subspaces.density.plan import Plan
from explanet.subspaces.likelihood import plan as likelihood_plan


@pytest.fixture
def claims():
    """Amount follows damage, except in row 17. Fraud is reported late."""
    rng = np.random.default_rng(0)
    damage, is_fraud = rng.normal(size=400), np.arange(400) % 4 == 1
    table = pd.DataFrame(
        {
            "claim_id": np.arange(400) * 3 + 8_000,
            "damage": damage,
            "amount": 5_000 + 1_000 * (damage + 0.1 * rng.normal(size=400)),
            "delay": rng.normal(5 + 6 * is_fraud),
            "age": rng.normal(40, 10, 400),
            "region": rng.choice(["N", "S"], 400),
            "year": 2024,
            "fraud": np.where(is_fraud, "Yes", "No"),
        }
    )
    table.loc[17, ["damage", "amount", "delay", "age"]] = -1.0, 6_000.0, 11.0, 40.0
    return table


def notes_of(answers):
    return " ".join(answers.attrs["notes"])


def test_a_combination_is_found_and_put_in_words(claims):
    # The fixture's lowest damage, 3.8 sds out, is more isolated still.
    claims = claims.drop(claims.damage.idxmin())
    answers = explanet.outlying_aspects(claims, row=17, score="rank")
    assert (answers["columns"][0], answers["rank"][0]) == (["damage", "amount"], 1)
    assert answers["values"][0] == [-1, 6_000]
    assert answers.typical[0] == [claims.damage.median(), claims.amount.median()]
    assert "rare together" in answers.description[0]
    assert all(f'"{name}"' in notes_of(answers) for name in ("claim_id", "region", "year"))


def test_position_key_and_new_values_name_the_same_row(claims):
    figures = ["columns", "z", "rank", "values"]
    expected = explanet.outlying_aspects(claims, row=17)[figures]
    assert expected.z.is_monotonic_increasing
    by_key = explanet.outlying_aspects(claims, key={"claim_id": 8_051})
    assert (by_key.row[0], by_key.key[0]) == (17, "8051")
    as_new = explanet.outlying_aspects(claims.drop(17), values=claims.loc[17])
    rescaled = explanet.outlying_aspects(claims.assign(age=claims.age * -12), row=17)
    pd.testing.assert_frame_equal(by_key[figures], expected)
    pd.testing.assert_frame_equal(as_new[figures], expected)
    pd.testing.assert_frame_equal(rescaled[figures[:3]], expected[figures[:3]])


def test_one_row_a_list_and_every_row_agree(claims):
    every = explanet.outlying_aspects(claims, key="claim_id")
    assert every.key.tolist() == claims.claim_id.astype(str).tolist()
    some = explanet.outlying_aspects(claims, row=np.array([30, 17]), top=1)
    assert some.row.tolist() == [30, 17]
    assert some["columns"].tolist() == every["columns"][[30, 17]].tolist()
    np.testing.assert_allclose(some.z, every.z[[30, 17]])


@pytest.mark.parametrize("group", ["fraud = 'Yes'", "fraud = 'No'"])
def test_the_comparison_can_be_narrowed(claims, group):
    kept = claims[claims.eval(group.replace("=", "==")) | (claims.index == 17)]
    expected = explanet.outlying_aspects(kept, row=kept.index.get_loc(17))
    answers = explanet.outlying_aspects(claims, row=17, among=group)
    pd.testing.assert_frame_equal(
        answers[["columns", "z", "rank"]], expected[["columns", "z", "rank"]]
    )


def test_missing_values_follow_the_rule(claims):
    claims.loc[100:109, "damage"] = [np.nan] * 9 + [np.inf]
    claims.loc[200:, "delay"] = np.nan
    claims.loc[17, "age"] = np.nan
    answers = explanet.outlying_aspects(claims, row=17)
    assert answers.compared[0] == 390
    for note in ('"age": missing in the row', '"delay": often missing', "Left out 10 rows"):
        assert note in notes_of(answers)


def test_rows_with_gaps_are_answered_among_every_row(claims, monkeypatch):
    claims.loc[[3, 4, 5], "age"] = np.nan
    claims.loc[6, ["age", "delay"]] = np.nan
    claims.loc[7, ["damage", "amount", "delay", "age"]] = np.nan
    claims.loc[3, "delay"] = 60
    every = explanet.outlying_aspects(claims)
    assert every.row.tolist() == [row for row in range(400) if row != 7]
    assert "no answer for 1 row" in notes_of(every)
    alone = explanet.outlying_aspects(claims, row=[3, 6], top=1)
    pd.testing.assert_frame_equal(every.loc[[3, 6]].reset_index(drop=True), alone)
    assert alone["columns"][0] == ["delay"]

    monkeypatch.setattr("explanet.subspaces.ask_aspects.MOST_GAP_PATTERNS", 1)
    assert set(range(400)) - set(explanet.outlying_aspects(claims).row) == {6, 7}


def test_serial_numbers_are_skipped_but_counts_and_amounts_are_not():
    distinct = np.random.default_rng(0).choice(10**6, 50, replace=False)
    table = pd.DataFrame({"policy_number": distinct, "cents": distinct, "doors_num": distinct % 5})
    answers = explanet.outlying_aspects(table.assign(line=range(50)), 0, max_dim=1)
    assert sorted(answers["columns"]) == [["cents"], ["doors_num"]]


def test_the_largest_floats_have_a_finite_median():
    table = pd.DataFrame({"x": [-1.7e308, 1.7e308, 1.7e308, 1.7e308]})
    assert explanet.outlying_aspects(table, 0).typical[0] == [1.7e308]


def test_a_shared_value_is_not_called_extreme():
    table = pd.DataFrame({"flag": [1] * 8 + [0] * 92})
    assert explanet.outlying_aspects(table, 0).description[0] == "flag = 1 (typically 0)"
    assert "top 5%" in explanet.outlying_aspects(table[4:], 0).description[0]


def test_separate_searches_share_the_minute(claims, monkeypatch):
    monkeypatch.setattr(density_plan, "MINUTE", 2.5 * Plan.exhaustive(301, 4, 1, 3).cost)
    monkeypatch.setattr(likelihood_plan, "MINUTE", 25_000)
    for ask in (
        partial(explanet.outlying_aspects, claims, among="fraud = 'No'"),
        partial(explanet.contrast_subspaces, claims, label="fraud"),
    ):
        assert not ask(row=[1, 5]).approximate.any()
    assert explanet.contrast_subspaces(claims, [1, 5, 9], label="fraud").approximate.all()
    with pytest.raises(explanet.ExplanetError, match="one of 100 searches"):
        explanet.outlying_aspects(claims, range(1, 400, 4), among="fraud = 'No'")


def test_classes_come_from_a_label_or_a_condition(claims):
    figures = ["columns", "log_contrast"]
    own = explanet.contrast_subspaces(claims, row=17, label="fraud")
    assert "delay" in own["columns"][0]
    assert (own.like_class[0], own.log_contrast[0] > 5) == ("fraud = 'Yes'", True)
    same_questions = [
        explanet.contrast_subspaces(claims, row=17, subgroup="fraud = 'Yes'"),
        explanet.contrast_subspaces(claims, row=17, label="fraud", positive="No", mode="outlying"),
        explanet.contrast_subspaces(claims.drop(17), values=claims.loc[17], label="fraud"),
        explanet.contrast_subspaces(
            claims.assign(amount=claims.amount / 1e6), row=17, label="fraud"
        ),
    ]
    for answers in same_questions:
        pd.testing.assert_frame_equal(answers[figures], own[figures])


def test_no_answer_is_an_answer(claims):
    answers = explanet.contrast_subspaces(claims, row=17, label="fraud", delta=50)
    assert answers.empty
    assert "log_contrast" in answers
    assert "--delta" in notes_of(answers)


def test_a_row_that_is_nowhere_like_the_class_says_so(claims):
    ask = partial(explanet.contrast_subspaces, claims, 17, label="fraud", columns=["delay"])
    assert "In none of these" in notes_of(ask(positive="No", delta=0))
    assert "In none of these" not in notes_of(ask(positive="Yes"))


def test_a_result_stores_answers_and_names_the_drivers_of_a_row(claims, tmp_path):
    result = explanet.explain(claims, "fraud")
    [driver] = result.drivers.itertuples()
    assert result.drivers_of(17).description.tolist() == [driver.description]
    assert result.drivers_of(values={"delay": 2.5}).empty
    for _ in range(2):
        aspects = result.outlying_aspects(17, among=driver.subgroup_id, top=3)
    contrasts = result.contrast_subspaces(key={"claim_id": 8_000}, delta=0)
    assert (aspects.compared[0], contrasts.like_class[0]) == (driver.size, "fraud = 'Yes'")

    result.save(tmp_path / "r.duckdb")
    loaded = explanet.load(tmp_path / "r.duckdb")
    pd.testing.assert_frame_equal(loaded.sql("FROM outlying_aspects"), aspects)
    pd.testing.assert_frame_equal(loaded.sql("FROM contrast_subspaces"), contrasts)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"row": 400}, "0 to 399"),
        ({"row": np.arange(400) == 17}, "positions"),
        ({"row": 1, "key": {"claim_id": 8_000}}, "one way"),
        ({"key": {"claim_id": 8_000.4}}, "picks 0 rows"),
        ({"key": {"fraud": "Yes"}}, "picks 100 rows"),
        ({"values": {"age": "old"}}, "no value for"),
        ({"values": {"aeg": 4}}, 'Did you mean "age"'),
        ({"row": 1, "among": "claim_id = 8003"}, "at least 2"),
        ({"row": 1, "columns": ["year"]}, "No numeric column is left"),
        ({"row": 1, "columns": ["region"]}, "no numeric column"),
    ],
)
def test_bad_questions_are_named(claims, options, message):
    with pytest.raises(explanet.ExplanetError, match=message):
        explanet.outlying_aspects(claims, **options)


def test_a_far_outlier_is_listed_before_the_edge_of_an_even_column(tmp_path, capsys):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"even": rng.random(2_000), "price": rng.normal(size=2_000)})
    table.loc[7] = 0.5, 45
    table.to_csv(tmp_path / "rows.csv", index=False)
    assert cli.run(["aspects", str(tmp_path / "rows.csv")]) == 0
    assert re.search(r"row (\d+)", capsys.readouterr().out)[1] == "7"


def test_the_command_line_asks_both_questions(claims, tmp_path, capsys, monkeypatch):
    def run(command):
        assert cli.run(command.split()) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    claims.to_csv("claims.csv", index=False)
    assert "row 17 (8051) is most unusual" in run("aspects claims.csv --key claim_id=8051")
    assert "most unusual of 400 rows" in run("aspects claims.csv --out all.duckdb")
    assert len(json.loads(run("show all.duckdb --json"))["findings"]) == 400
    assert "most like fraud = 'Yes'" in run("contrast claims.csv --row 17 --label fraud")

    run("explain claims.csv --target fraud --out r.duckdb")
    answer = json.loads(run("aspects claims.csv --row 17 --result r.duckdb --among 1 --json"))
    assert answer["drivers"][0].startswith("delay")
    assert answer["findings"][0]["compared"] < 120

    assert cli.run(["aspects", "claims.csv", "--row", "17", "--among", "1"]) != 0
    assert "needs --result" in capsys.readouterr().err
    pd.DataFrame(np.random.default_rng(0).normal(size=(20, 40))).add_prefix("x").to_csv("wide.csv")
    monkeypatch.setattr(density_plan, "MINUTE", Plan.exhaustive(20, 40, 20, 3).cost / 2)
    assert "20 rows (approximate)" in run("aspects wide.csv")
