"""The reasons given for columns whose type hides what they hold."""

import numpy as np
import pandas as pd
import pytest

import explanet
from tests.tables import base_table

DAYS = pd.date_range("2023-01-01", periods=600)


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        ("x", [" ", *(f"{row * 1.37:.2f}" for row in range(599))], 'Skipped "x": numbers stored'),
        ("x", DAYS.strftime("%Y-%m-%d"), 'Skipped "x": dates stored as text'),
        ("x", DAYS[:60].repeat(10).strftime("%d/%m/%Y"), 'No ranges of "x": dates stored'),
        ("x", [f"{row:05}" for row in range(600)], "an id or free text"),
        ("order_id", [str(row) for row in range(600)], "an id or free text"),
        ("order_key", np.arange(600), "--roles COLUMN=numeric"),
    ],
)
def test_the_note_gives_the_true_reason(name, values, note):
    [given] = explanet.explain(base_table().assign(**{name: values}), "y").notes
    assert note in given


def test_date_keys_give_ranges():
    table = base_table().drop(columns="g").assign(date_key=DAYS.strftime("%Y%m%d").astype(int))
    assert explanet.explain(table, "y").drivers["size"].tolist() == [200]
    assert "yyyymmdd" in explanet.inspect(table).set_index("column").reason["date_key"]
