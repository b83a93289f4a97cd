"""Targets whose values can be taken in more than one way."""

import numpy as np
import pyarrow as pa
import pytest

import explanet
from tests.tables import assert_predicates_select_the_scored_rows, base_table

ROWS = np.arange(600)


def answers(unknown, yes="Yes", no="No"):
    return base_table().assign(y=np.where(ROWS % 10 == 0, unknown, np.where(ROWS < 200, yes, no)))


@pytest.mark.parametrize("positive", [None, "Yes"])
@pytest.mark.parametrize("unknown", ["NA", "n/a", "?", " "])
def test_an_unknown_answer_is_missing_and_not_a_no(unknown, positive):
    result = explanet.explain(answers(unknown), "y", positive=positive)
    assert (result.run["rows"], result.drivers["mean"].tolist()) == (540, [1])
    assert f'Left out 60 rows where "y" is missing or "{unknown}".' in result.notes
    assert_predicates_select_the_scored_rows(result, answers(unknown))


def test_unknown_answers_can_be_asked_about():
    assert explanet.explain(answers("NA"), "y", positive="NA").run["mean"] == pytest.approx(0.1)


def test_among_other_levels_na_stays_with_a_note():
    result = explanet.explain(answers("NA", "EU", "US"), "y", positive="EU")
    assert result.run["rows"] == 600
    assert "--null-values" in result.notes[0]


@pytest.mark.parametrize(
    ("values", "options", "is_hinted"),
    [(3, {}, True), (3, {"positive": 2}, False), (2, {}, False), (12, {}, False)],
)
def test_a_few_whole_numbers_may_be_classes(values, options, is_hinted):
    notes = explanet.explain(base_table().assign(y=ROWS % values), "y", **options).notes
    assert any("--positive" in note for note in notes) == is_hinted


def test_a_nan_target_is_left_out_like_a_null():
    rows = base_table()
    y = pa.array(np.where(ROWS % 10 == 0, np.nan, rows.y), mask=ROWS % 10 == 1)
    table = pa.table({"g": rows.g, "y": y})
    result = explanet.explain(table, "y")
    assert result.run["rows"] == 480
    assert result.run["mean"] == pytest.approx(rows.y[ROWS % 10 > 1].mean())
    assert_predicates_select_the_scored_rows(result, table)
