import socket
import sys
import traceback
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID

import pyarrow.parquet as pq
import pytest

import explanet
from explanet.model.errors import SourceError
from explanet.model.reading import ReadOptions
from explanet.sources import connections, fingerprint, open_table, stamp
from tests.postgres import free_port

ID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
TYPES_SQL = """
    CREATE TYPE size AS ENUM ('small', 'it''s large');
    ALTER TYPE size ADD VALUE 'medium' AFTER 'small';
    CREATE DOMAIN positive AS numeric CHECK (VALUE > 0);
    CREATE EXTENSION citext;
    CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)
"""
# What PostgreSQL is given, the type in DuckDB, and the value there as text.
VALUES = [
    ("1::int2", "SMALLINT", "1"),
    ("'NaN'::float8", "DOUBLE", "nan"),
    ("'-Infinity'::float4", "FLOAT", "-inf"),
    ("-12.50::numeric(10, 2)", "DECIMAL(18,2)", "-12.50"),
    ("1 / 3.0", "DECIMAL(38,20)", "0.33333333333333333333"),
    ("1e50", "DOUBLE", "1e+50"),
    ("'NaN'::numeric", "DOUBLE", "nan"),
    ("2.5::positive", "DECIMAL(18,1)", "2.5"),
    ("1234.5::money", "DECIMAL(18,2)", "1234.50"),
    (f"'{ID}'::uuid", "UUID", ID),
    ("'medium'::size", "ENUM('small', 'medium', 'it''s large')", "medium"),
    ("'ab'::char(4)", "VARCHAR", "ab"),
    ("'10.0.0.0/8'::cidr", "VARCHAR", "10.0.0.0/8"),
    ("'2024-03-01 01:00+02'::timestamptz", "TIMESTAMP WITH TIME ZONE", "2024-02-29 23:00:00+00"),
    ("'infinity'::timestamp", "TIMESTAMP", "infinity"),
    ("'-infinity'::date", "DATE", "-infinity"),
    ("'0044-03-15 BC'::date", "DATE", "0044-03-15 (BC)"),
    ("'24:00'::time", "TIME", "24:00:00"),
    ("'10:00+05:30'::timetz", "TIME WITH TIME ZONE", "10:00:00+05:30"),
    ("'13 mon -3 d 1.000007 s'::interval", "INTERVAL", "1 year 1 month -3 days 00:00:01.000007"),
    ("""'{"a": [1, 2]}'::json""", "VARIANT", "{'a': [1, 2]}"),
    ("'[true]'::jsonb", "VARIANT", "[true]"),
    ("point(1, 2)", "VARIANT", "(1,2)"),
    ("ARRAY[1, NULL]", "INTEGER[]", "[1, NULL]"),
    (f"ARRAY['{ID}'::uuid]", "UUID[]", f"[{ID}]"),
    ("ARRAY['a', 'b']::varchar[]", "VARCHAR[]", "[a, b]"),
    (r"'\x00ff'::bytea", "BLOB", r"\x00\xFF"),
]  # fmt: skip

AWKWARD_SQL = """
    SELECT setseed(0.5);
    CREATE TABLE "Odd ""one"" %s" AS SELECT
        (ARRAY['small', 'medium', 'it''s large'])[1 + i % 3]::size AS "select",
        (ARRAY['a', 'A', 'b', 'B', 'é', NULL])[1 + (random() * 5)::int] COLLATE folded AS "fol ded",
        (ARRAY['x', 'X', 'y'])[1 + (random() * 2)::int]::citext AS source,
        (ARRAY['O''Hare', 'a\\b', 'Z', 'z ', ''])[1 + i % 5] COLLATE "en-x-icu" AS "Größe ""q"" %",
        (ARRAY['a', 'bc'])[1 + (random())::int]::char(4) AS c1,
        CASE WHEN i % 7 = 0 THEN 'NaN' WHEN i % 11 = 0 THEN 'Infinity' ELSE random() END AS double,
        round(random()::numeric, 1)::float4 AS single,
        (random() * 9)::int / 7.0 AS exact,
        CASE WHEN i % 4 = 0 THEN 'NaN' ELSE round(random()::numeric, 2) END AS inexact,
        md5((random() * 2)::int::text)::uuid AS uuid,
        (ARRAY['10.0.0.1', '::1'])[1 + (random())::int]::inet AS inet,
        CASE WHEN i % 13 = 0 THEN 'infinity'
            ELSE timestamptz '2023-01-01 00:00+00' + random() * interval '800 days' END AS instant,
        timestamp '1969-01-01' + random() * interval '800 days' AS moment,
        CASE WHEN i % 9 = 0 THEN '-infinity' ELSE date '2023-01-01' + i END AS day,
        time '00:00' + random() * interval '24 hours' AS clock,
        random() < 0.4 AS flag,
        json_build_object('odd', i % 2) AS document,
        point(i % 2, 0) AS point,
        CASE WHEN i % 17 = 0 THEN NULL WHEN i % 19 = 0 THEN 'NaN' ELSE random() + i % 2 END AS y
    FROM generate_series(1, 600) AS i
"""  # fmt: skip


@pytest.fixture
def shop(postgres):
    postgres.execute(
        "CREATE TABLE orders AS SELECT * FROM (VALUES (1, 'a'), (2, 'b'), (3, 'c')) AS t(id, kind)"
    )
    return postgres


def test_types_survive(postgres, tmp_path):
    postgres.execute(TYPES_SQL)
    postgres.execute(f"ALTER DATABASE {postgres.name} SET DateStyle = 'German'")
    values = ", ".join(f"{given} AS v{place}" for place, (given, _, _) in enumerate(VALUES))
    postgres.execute(f"CREATE TABLE t AS SELECT {values}; INSERT INTO t DEFAULT VALUES")
    table = open_table(postgres.url, ReadOptions(table="t"), tmp_path / "t.parquet")

    texts, nulls = table.database.sql("SELECT COLUMNS(*)::VARCHAR FROM source").fetchall()
    found = zip(VALUES, table.types.values(), texts, strict=True)
    assert [(given, str(kind), text) for (given, _, _), kind, text in found] == VALUES
    assert set(nulls) == {None}
    assert list(table.categories.values()) == [["small", "medium", "it's large"]]
    assert fingerprint(open_table(tmp_path / "t.parquet", ReadOptions())) == fingerprint(table)
    assert [file.name for file in tmp_path.iterdir()] == ["t.parquet"]


def test_predicates_count_the_same_rows_in_postgres(postgres):
    postgres.execute(TYPES_SQL)
    postgres.execute(AWKWARD_SQL)
    postgres.execute(f"ALTER DATABASE {postgres.name} SET TimeZone = 'Asia/Kathmandu'")
    options = {"table": 'Odd "one" %s', "target": "y", "where": "exact > 0.1"}
    found = explanet.mine(postgres.url, depth=1, top=5000, **options)
    result = explanet.explain(postgres.url, subgroups=list(found["predicate"]), **options)

    [population] = result.sql("SELECT population FROM runs")["population"]
    tested = set(result.sql("SELECT column_name FROM conditions")["column_name"])
    assert len(tested) == 16
    assert {"weekday", "month", "hour"} <= set(result.sql("SELECT part FROM conditions")["part"])
    with postgres.connect() as connection:
        for predicate, size in result.subgroups[["predicate", "size"]].itertuples(index=False):
            counting = f'SELECT count(*) FROM "Odd ""one"" %s" WHERE {population} AND {predicate}'
            assert connection.execute(counting).fetchone() == (size,), predicate


def test_documents_with_many_keys_stay_one_column(postgres, tmp_path):
    query = "SELECT jsonb_build_object('k' || i, i) AS document FROM generate_series(1, 50) AS i"
    table = open_table(postgres.url, ReadOptions(query=query), tmp_path / "s.parquet")
    assert pq.read_metadata(tmp_path / "s.parquet").num_columns < 10
    seventh = "SELECT count(*) FROM source WHERE (document::json ->> 'k7') = '7'"
    assert table.database.sql(seventh).fetchall() == [(1,)]


def test_choosing_a_table(read, refusal, shop):
    assert read(shop.url).columns == {"id": [1, 2, 3], "kind": ["a", "b", "c"]}
    shop.execute(
        'CREATE SCHEMA old; CREATE VIEW old.orders AS SELECT 1 AS n; CREATE TABLE "Orders" (m int)'
    )
    assert "--table" in refusal(shop.url)
    assert "Did you mean" in refusal(shop.url, table="order")
    assert read(shop.url, table="OLD.orders").columns == {"n": [1]}
    assert read(shop.url, table="Orders").columns == {"m": []}
    assert "--sheet does not apply" in refusal(shop.url, sheet="orders")


def test_a_query_is_passed_as_it_is_written(read, shop):
    opened = read(
        shop.url, query="SELECT id, id, '%s :a $1 {b} ;' AS t FROM orders LIMIT 1; -- end"
    )
    assert opened.columns == {"id": [1], "id_1": [1], "t": ["%s :a $1 {b} ;"]}
    assert "Renamed" in opened.notes


def test_a_query_may_use_any_name(read, postgres):
    postgres.execute("CREATE TABLE asked AS SELECT 1 AS a; CREATE TABLE layers AS SELECT 2 AS b")
    assert read(postgres.url, query="SELECT * FROM asked, layers").columns == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("DELETE FROM orders RETURNING id", "one SELECT"),
        ("SELECT 1; DELETE FROM orders", "one SELECT"),
        ("WITH gone AS (DELETE FROM orders RETURNING id) SELECT * FROM gone", "data-modifying"),
        ("SELECT wipe()", "read-only transaction"),
        ("SELECT absent FROM orders", 'column "absent" does not exist'),
        ("SELECT 1 / (3 - id) FROM orders", "division by zero"),
    ],
)
def test_a_query_that_writes_or_fails(refusal, shop, query, reason):
    shop.execute(
        "CREATE FUNCTION wipe() RETURNS int AS 'DELETE FROM orders RETURNING 1' LANGUAGE sql"
    )
    assert reason in refusal(shop.url, query=query)
    assert shop.psql("SELECT count(*) FROM orders") == "3"


def test_a_dropped_connection_leaves_no_snapshot(postgres, tmp_path):
    query = """
        SELECT i, CASE WHEN i = 90000 THEN pg_terminate_backend(pg_backend_pid()) END
        FROM generate_series(1, 100000) AS i
    """
    with pytest.raises(SourceError, match="connection"):
        open_table(postgres.url, ReadOptions(query=query), tmp_path / "s.parquet")
    assert not list(tmp_path.iterdir())


def test_a_server_that_never_answers(refusal, monkeypatch):
    monkeypatch.setitem(connections._LIBPQ_DEFAULTS, "connect_timeout", 1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "timeout" in refusal(f"postgresql://me@127.0.0.1:{silent.getsockname()[1]}/shop")


def test_the_stamp_follows_the_rows_and_the_columns(shop, tmp_path):
    options = ReadOptions(table="orders")
    stamps = [stamp(shop.url, options)]
    shop.execute("UPDATE orders SET kind = kind WHERE id = 1")  # Moves the row to the end.
    assert stamp(shop.url, options) == stamps[0]
    for change in (
        "UPDATE orders SET id = 3 - id WHERE id < 3",
        "INSERT INTO orders SELECT * FROM orders",
        "DELETE FROM orders WHERE id = 3",
        "ALTER TABLE orders RENAME kind TO sort",
        "ALTER TABLE orders ALTER id TYPE float8",
        "TRUNCATE orders",
    ):
        shop.execute(change)
        stamps.append(stamp(shop.url, options))
        assert open_table(shop.url, options, tmp_path / "s.parquet").stamp == stamps[-1]
    assert len(set(stamps)) == len(stamps)


def test_the_stamp_is_that_of_the_rows_read_even_if_they_are_random(postgres, tmp_path):
    table = open_table(postgres.url, ReadOptions(query="SELECT random() AS x"), tmp_path / "s.pq")
    [(drawn,)] = table.database.table("source").fetchall()
    assert table.stamp == stamp(postgres.url, ReadOptions(query=f"SELECT {drawn!r}::float8 AS x"))


def test_passwords_are_used_and_never_shown(read, shop, monkeypatch, tmp_path):
    role, password = f"{shop.name}_reader", "s3cret/@:% ?&"
    shop.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{password}' IN ROLE pg_read_all_data")
    monkeypatch.setenv("DB_PASSWORD", password)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    plain = shop.url.replace("explanet@", f"{role}@")
    for spelt in ("${DB_PASSWORD}", "s3cret%2F%40%3A%25%20%3F%26"):
        for url in (plain.replace("@", f":{spelt}@"), f"{plain}?password={spelt}"):
            assert read(url).table.name == f"orders in {plain}"

    wrong = plain.replace("@", ":s3cret@")
    elsewhere = wrong.replace(f":{shop.port}/", f":{free_port()}/")
    for url in (wrong, elsewhere, f"{wrong}?sslmode=s3cret"):
        with pytest.raises(SourceError, match="Cannot read postgresql://") as raised:
            read(url)
        assert "s3cret" not in "".join(traceback.format_exception(raised.value))
        assert raised.value.__context__ is None

    (tmp_path / "pgpass").touch(mode=0o600)
    (tmp_path / "pgpass").write_text(f"*:*:*:{role}:" + password.replace(":", r"\:"))
    assert read(plain).columns["id"] == [1, 2, 3]


def test_a_missing_driver_names_the_extra(refusal, shop, monkeypatch):
    monkeypatch.setitem(sys.modules, "adbc_driver_postgresql", None)
    assert "explanet[postgres]" in refusal(shop.url)


def test_the_route_for_other_databases_keeps_types_too(postgres, read, monkeypatch):
    monkeypatch.setattr("explanet.sources.warehouses.is_postgres", lambda _: False)
    values = f"""
        SELECT true AS a, 1.50 AS b, '{ID}'::uuid AS c, date '2024-01-05' AS d, time '10:00' AS e,
            timestamptz '2024-01-05 02:00+02' AS f, interval '-1 hour' AS g, '{{"k": 1}}'::json AS h
    """
    postgres.execute(f"CREATE SCHEMA s; CREATE TABLE s.t AS {values}")
    table = read(postgres.url.replace("://", "+psycopg://"), table="s.t").table
    assert table.database.sql(
        "SELECT a, b, c, d, e, epoch(f), epoch(g), h FROM source"
    ).fetchall() == [
        (
            True,
            Decimal("1.50"),
            UUID(ID),
            date(2024, 1, 5),
            time(10),
            datetime(2024, 1, 5, tzinfo=UTC).timestamp(),
            -3600,
            {"k": 1},
        )
    ]
