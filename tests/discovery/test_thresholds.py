"""A predicate selects the rows that were scored, whatever the column's type."""

import duckdb
import pytest

import explanet

COLUMNS = [
    "i::TINYINT",
    "(i * 7919 % 1000)::UBIGINT + 18446744073709550000",
    "i::HUGEINT * 10000000000000000000000001",
    "9007199254740992 + i",
    "i / 10",
    "(i / 10)::FLOAT",
    "(1 + i * 1.1920929e-7)::FLOAT",
    "(16777216 + 2 * i)::FLOAT",
    "(i // 30 / 10)::FLOAT",
    "1 + i * 2.220446049250313e-16",
    "i * 1e-300",
    "(i - 60) * 1e300",
    "CASE WHEN i < 30 THEN '-inf' WHEN i > 90 THEN 'inf' ELSE i::DOUBLE END",
    "CASE WHEN i % 3 = 0 THEN 'nan' WHEN i % 7 = 0 THEN NULL ELSE i::DOUBLE END",
    "CASE WHEN i < 40 THEN 'nan' ELSE 1::FLOAT END",
    "CASE i % 3 WHEN 0 THEN -0.0::DOUBLE WHEN 1 THEN 0.0::DOUBLE ELSE 1 END",
    "(i / 100)::DECIMAL(6, 3)",
    "1234567890123456789012345.678::DECIMAL(38, 10) + i * 0.0000000001",
    "DATE '2020-01-01' + (i * 11)::INT",
    "if(i > 90, 'infinity', if(i < 9, '-infinity', DATE '1200-01-01' + i::INT))",
    "TIMESTAMP '1969-12-20' + INTERVAL (i * 401) MINUTE",
    "(TIMESTAMP '2020-01-01' + INTERVAL (i) SECOND)::TIMESTAMP_S",
    "make_timestamp_ns(1600000000000000000 + i * 333)",
    "TIMESTAMPTZ '2021-03-20 00:00:00+00' + INTERVAL (i * 5) HOUR",
    "TIME '00:00' + INTERVAL (i * 11) MINUTE",
    "['O''Hare', 'x''); DROP TABLE t; --', '', 'größe', NULL][i // 25 + 1]",
    "['a', 'b', 'c'][i // 40 + 1]::ENUM('c', 'unused', 'a', 'b')",
    "md5((i // 30)::VARCHAR)::UUID",
    "CASE WHEN i < 80 THEN i < 40 END",
]


@pytest.mark.parametrize("expression", COLUMNS)
def test_predicates_select_the_scored_rows(expression, tmp_path):
    with duckdb.connect(tmp_path / "table.duckdb") as database:
        database.execute(
            f"CREATE TABLE t AS SELECT {expression} AS x, (i // 20 * 7 % 5) + i % 3 / 10 AS y "
            "FROM range(120) AS numbers(i)"
        )
    for preset in ("default", "paper"):
        for direction in ("high", "low"):
            found = explanet.mine(
                tmp_path / "table.duckdb", "y", preset=preset, direction=direction, depth=2
            )
            assert len(found) or preset == "paper"
            with duckdb.connect(tmp_path / "table.duckdb", read_only=True) as database:
                database.execute("SET TimeZone = 'Asia/Kathmandu'")
                for row in found[:25].itertuples():
                    query = f"SELECT count(*), avg(y) FROM t WHERE {row.predicate}"
                    assert database.execute(query).fetchall() == [
                        (row.size, pytest.approx(row.mean))
                    ], row.predicate
