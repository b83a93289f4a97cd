import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from explanet.model.reading import ReadOptions
from explanet.sources import fingerprint, open_table


def reopened(source, file):
    table = open_table(source, ReadOptions(), file)
    again = open_table(file, ReadOptions())
    assert (again.name, again.types, again.notes) == (table.name, table.types, table.notes)
    assert fingerprint(again) == fingerprint(table)
    return again


def test_every_type_of_duckdb_comes_back(tmp_path):
    with duckdb.connect() as database:
        rows = database.sql(
            "SELECT * EXCLUDE (large_enum), [{'a b': hugeint}] AS nested, "
            "INTERVAL '-1 microsecond' AS negative FROM test_all_types()"
        )
        assert len(reopened(rows, tmp_path / "s.parquet").types) > 50


def test_levels_zones_and_notes_come_back(tmp_path):
    frame = pd.DataFrame(
        {
            "size": pd.Categorical(["L", "S"], ["S", "M", "L"], ordered=True),
            "grade": pd.Categorical([1, 2], [2, 1], ordered=True),
            "code": pd.Categorical([7, 8]),
            "at": pd.date_range("2024-01-01", periods=2, tz="Asia/Tokyo"),
            "AT": [0.5, 1.5],
        }
    )
    (tmp_path / "part=1").mkdir()
    table = reopened(frame, tmp_path / "part=1" / "s.parquet")
    assert table.categories == {"size": ["S", "M", "L"], "grade": [2, 1], "code": None}
    assert table.time_zones == {"at": "Asia/Tokyo"}
    assert table.notes


def test_only_the_owner_can_read_a_snapshot(tmp_path):
    reopened(pa.table({"a": [1]}), tmp_path / "s.parquet")
    assert (tmp_path / "s.parquet").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("is_large", [False, True])
def test_parquet_that_is_read_in_place_gets_no_snapshot(tmp_path, monkeypatch, is_large):
    monkeypatch.setattr("explanet.sources.parquet.MOST_CELLS_TO_COPY", 2)
    pq.write_table(pa.table({"a": [1, 2] + [3] * is_large}), tmp_path / "a.parquet")
    table = open_table(tmp_path / "a.parquet", ReadOptions(), tmp_path / "s.parquet")
    assert bool(table.files) == is_large != (tmp_path / "s.parquet").exists()
