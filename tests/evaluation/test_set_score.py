"""The pattern set score on a table small enough to work out on paper."""

import pandas as pd
import pytest

from explanet import ColumnError, PredicateError
from explanet.evaluation import pattern_set_scores

TABLE = pd.DataFrame({"x": range(8), "y": [0, 0, 0, 0, 1, 1, 1, 1]})
SD = (2 / 7) ** 0.5


def test_the_parts_and_their_geometric_mean():
    scores = pattern_set_scores(TABLE, "y", {"nested": ["x >= 4", "x >= 6"], "wide": ["x >= 2"]})
    assert scores.loc["nested"].tolist() == pytest.approx(
        [3, 0.5 / SD, 1.5, 0.5, (3 / 6 * 0.5 / 0.75) ** 0.25]
    )
    assert scores.loc["wide"].tolist() == pytest.approx(
        [6, 1 / 6 / SD, 0.811278, 0.75, (1 / 3 * 0.811278 / 1.5) ** 0.25]
    )


def test_a_repeated_subgroup_adds_nothing():
    scores = pattern_set_scores(TABLE, "y", {"once": ["x >= 4"], "often": ["x >= 4"] * 20})
    assert scores.score.tolist() == pytest.approx([1, 1])


@pytest.mark.parametrize("others", [{}, {"good": ["x >= 4"]}])
@pytest.mark.parametrize("useless", [[], ["x > 100"], ["x < 4"]])
def test_a_set_without_high_rows_scores_zero(useless, others):
    assert pattern_set_scores(TABLE, "y", {"useless": useless, **others}).score["useless"] == 0


def test_rows_without_a_target_are_left_out():
    longer = pd.concat([TABLE, pd.DataFrame({"x": [9], "y": [float("nan")]})])
    answers = {"top": ["x >= 6"]}
    assert pattern_set_scores(longer, "y", answers).equals(pattern_set_scores(TABLE, "y", answers))


def test_mistakes_are_named():
    with pytest.raises(ColumnError, match=r'no column "Y"\. Did you mean "y"'):
        pattern_set_scores(TABLE, "Y", {})
    with pytest.raises(ColumnError, match="must vary"):
        pattern_set_scores(TABLE.assign(y=1), "y", {})
    with pytest.raises(PredicateError):
        pattern_set_scores(TABLE, "y", {"typo": ["z > 1"]})
