import sqlite3
import sys
from contextlib import closing
from datetime import date, datetime

import pytest

import explanet
from explanet.model.reading import ReadOptions
from explanet.sources import open_table, stamp


@pytest.fixture
def make(tmp_path, monkeypatch):
    """A SQLite file, read two cells at a time so that types change between batches."""
    monkeypatch.setattr("explanet.sources.warehouses.others.BATCH_CELLS", 2)

    def make(script, name="shop.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as connection:
            connection.executescript(script)
        return tmp_path / name

    return make


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ("(NULL), (NULL), (9223372036854775807)", "BIGINT", [None, None, 2**63 - 1]),
        ("(1), (2), (0.1 + 0.2), (9e999)", "DOUBLE", [1, 2, 0.1 + 0.2, float("inf")]),
        ("(1), (2.5), ('n/a')", "VARCHAR", ["1", "2.5", "n/a"]),
        ("('007'), ('8')", "VARCHAR", ["007", "8"]),
        ("(x'00ff'), (NULL)", "BLOB", [b"\0\xff", None]),
        ("('2024-01-05'), (NULL)", "DATE", [date(2024, 1, 5), None]),
        ("('2024-01-05 10:30:00.5')", "TIMESTAMP", [datetime(2024, 1, 5, 10, 30, 0, 500_000)]),
        ("('2024-01-05'), ('2024-02-30')", "VARCHAR", ["2024-01-05", "2024-02-30"]),
    ],
)
def test_a_column_gets_the_type_that_holds_all_of_its_values(read, make, values, kind, expected):
    opened = read(make(f"CREATE TABLE t (a); INSERT INTO t VALUES {values}"))
    assert (opened.types, opened.columns) == ({"a": kind}, {"a": expected})
    assert ("a mix" in opened.notes) == ("n/a" in values)


@pytest.mark.parametrize("name", ["shop.db", "a b?#%41.sqlite3"])
def test_a_file_is_read_by_its_path_and_left_as_it_was(read, make, name):
    file = make('CREATE TABLE "a:b %s" (n); CREATE VIEW v AS SELECT 1 AS one', name)
    before = file.read_bytes()
    assert read(file, table="A:B %s").columns == {"n": []}
    assert read(file, table="main.v").columns == {"one": [1]}
    assert read(file, query="SELECT ':x ?' AS t; -- end").columns == {"t": [":x ?"]}
    assert file.read_bytes() == before


def test_nothing_is_written_or_created(refusal, make, tmp_path):
    file = make("CREATE TABLE t AS SELECT 1 AS n")
    query = "WITH x AS (SELECT 1) DELETE FROM t RETURNING n"
    assert "readonly" in refusal(f"sqlite:///{file}", query=query)
    assert "unable to open" in refusal(f"sqlite:///{tmp_path}/absent.sqlite")
    assert list(tmp_path.iterdir()) == [file]


def test_there_is_no_stamp_but_a_snapshot(read, make, tmp_path):
    file = make("CREATE TABLE t AS SELECT 1 AS n")
    for source in (str(file), f"sqlite:///{file}"):
        table = open_table(source, ReadOptions(), tmp_path / "s.parquet")
        assert table.stamp is stamp(source, ReadOptions()) is None
        assert read(tmp_path / "s.parquet").columns == {"n": [1]}


def test_predicates_count_the_same_rows_in_sqlite(make, monkeypatch):
    file = make(
        """
        CREATE TABLE t AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 300)
        SELECT iif(i % 2, i, i / 7.0) AS x, char(97 + i % 3) AS g, nullif(i % 6, 0) AS y FROM n
        """
    )
    monkeypatch.setattr("explanet.sources.warehouses.others.BATCH_CELLS", 99)
    result = explanet.explain(f"sqlite:///{file}", table="t", target="y")
    [population] = result.sql("SELECT population FROM runs")["population"]
    with closing(sqlite3.connect(file)) as connection:
        counts = [
            connection.execute(f"SELECT count(*) FROM t WHERE {population} AND {p}").fetchone()[0]
            for p in result.subgroups["predicate"]
        ]
    assert counts
    assert counts == list(result.subgroups["size"])


def test_a_missing_dialect_or_driver_is_named(refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "pymysql", None)
    assert 'no dialect "unheard"' in refusal("unheard://me:s3cret@127.0.0.1/shop")
    assert 'driver "pymysql" is not installed' in refusal("mysql+pymysql://me@127.0.0.1/shop")
