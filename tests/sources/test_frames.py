import gc

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def test_later_edits_do_not_reach_the_table(read):
    frame = pd.DataFrame({"n": [1, 2], "x": [0.5, 1.5], "g": pd.Categorical(["a", "b"])})
    table = read(frame).table
    gc.collect()
    frame.loc[0, "n"], frame.loc[0, "x"], frame.loc[0, "g"] = 9, 9.0, "b"
    assert table.database.table("source").fetchall() == [(1, 0.5, "a"), (2, 1.5, "b")]


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table])
def test_text_is_neither_trimmed_nor_retyped(read, make):
    columns = {"a": [" x ", ""], "b": ["1", "2"]}
    assert read(make(columns)).columns == columns


def test_categories(read):
    sizes = pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True)
    opened = read(pd.DataFrame({"size": sizes, "code": pd.Categorical([7, None])}))
    assert opened.table.categories == {"size": ["S", "M", "L"], "code": None}
    assert opened.columns["code"] == [7, None]
    enum = pl.DataFrame({"size": ["L"]}, schema={"size": pl.Enum(["S", "L"])})
    assert read(enum).table.categories == {"size": ["S", "L"]}


def test_a_fixed_offset_is_a_zone_that_duckdb_knows(read):
    table = read(pd.DataFrame({"t": pd.to_datetime(["2024-01-01T09:15+05:30"])})).table
    local = "SELECT strftime(t AT TIME ZONE ?, '%H:%M') FROM source"
    assert table.database.execute(local, [table.time_zones["t"]]).fetchall() == [("09:15",)]


def test_awkward_pandas_columns(read):
    columns = {"mixed": [1, "a"], "big": [2**70, 1], "bin": pd.cut([1, 3], [0, 2, 4]), 0: [1j, 2j]}
    opened = read(pd.DataFrame(columns).rename_axis("key"))
    assert opened.columns == {
        "mixed": ["1", "a"],
        "big": [2**70, 1],
        "bin": ["(0, 2]", "(2, 4]"],
        "0": ["1j", "2j"],
    }
    assert opened.table.categories == {"bin": ["(0, 2]", "(2, 4]"]}
    assert "reset_index" in opened.notes


def test_names_that_differ_in_case(read):
    opened = read(pd.DataFrame([[1, 2]], columns=["a", "A"]))
    assert opened.columns == {"a": [1], "A_1": [2]}
    assert "Renamed" in opened.notes
