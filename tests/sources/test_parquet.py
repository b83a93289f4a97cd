import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from explanet.sources import parquet


def test_a_name_that_looks_like_a_glob(read, tmp_path):
    pq.write_table(pa.table({"n": [1]}), tmp_path / "a[1].parquet")
    pq.write_table(pa.table({"n": [2]}), tmp_path / "a1.parquet")
    assert read(tmp_path / "a[1].parquet").columns == {"n": [1]}


def test_parts_with_different_types_keep_their_values(read, tmp_path):
    for name, value in {"1": 1, "2": 1.6, "_unfinished": 9}.items():
        pq.write_table(pa.table({"n": [value]}), tmp_path / f"{name}.parquet")
    opened = read(tmp_path)
    assert opened.columns == {"n": [1, 1.6]}
    assert "differ" in opened.notes


def test_a_large_file_is_read_in_place_from_any_directory(read, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "MOST_CELLS_TO_COPY", 0)
    monkeypatch.chdir(tmp_path)
    pq.write_table(pa.table({"n": [1]}), "data.parquet")
    database = read("data.parquet").table.database
    monkeypatch.chdir(tmp_path.parent)
    assert not database.sql("FROM duckdb_tables()").fetchall()
    assert database.sql("FROM source").fetchall() == [(1,)]


def test_the_row_labels_of_a_filtered_frame_are_no_column(read, tmp_path):
    frame = pd.DataFrame({"n": [5, 6, 7, 8]})
    frame.iloc[[3, 0, 1]].to_parquet(tmp_path / "a.parquet")
    frame[2:3].to_parquet(tmp_path / "b.parquet")
    table = read(tmp_path / "*.parquet").table
    assert table.database.sql("FROM source").fetchall() == [(8,), (5,), (6,), (7,)]
    assert not table.notes


def test_a_folder_gives_a_column_but_overwrites_none(read, tmp_path):
    for key in ("year", "n"):
        (tmp_path / key / f"{key}=2024").mkdir(parents=True)
        pq.write_table(pa.table({"n": [1]}), tmp_path / key / f"{key}=2024" / "part.parquet")
    assert read(tmp_path / "year").table.database.sql("FROM source").fetchall() == [(1, 2024)]
    assert read(tmp_path / "n").table.database.sql("FROM source").fetchall() == [(1,)]


def test_categories_and_zones(read, tmp_path):
    columns = {
        "size": pd.Categorical(["L"], ["S", "L"], ordered=True),
        "code": pd.Categorical([7]),
        "at": pd.to_datetime(["2024-01-01"]).tz_localize("Asia/Tokyo"),
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "data.parquet")
    table = read(tmp_path / "data.parquet").table
    assert table.categories == {"size": ["S", "L"], "code": None}
    assert table.time_zones == {"at": "Asia/Tokyo"}


def test_a_polars_enum_is_never_given_a_wrong_order(read, tmp_path):
    frame = pl.DataFrame({"size": ["L", "S", "M"]}, schema={"size": pl.Enum(["S", "M", "L"])})
    frame.write_parquet(tmp_path / "data.parquet")
    assert read(tmp_path / "data.parquet").table.categories["size"] in (None, ["S", "M", "L"])


def test_not_parquet(refusal):
    assert "not a whole Parquet file" in refusal("a,b\n1,2\n", file="data.parquet")
