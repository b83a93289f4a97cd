"""The questions about a row, asked of tables."""

import json

import numpy as np
import pandas as pd
import pytest

import explanet
from explanet import cli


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
    some = explanet.outlying_aspects(claims, row=[30, 17], top=1)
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
    assert len(explanet.outlying_aspects(claims)) == 389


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
