import json
import shutil
import sqlite3
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import duckdb
import numpy as np
import pandas as pd
import pytest

import explanet
from explanet.model.errors import PublishError
from explanet.workspace.publishing import check_publishable, publish
from explanet.workspace.publishing.contents import PUBLISHED, Relation
from tests.postgres import free_port

STATE_SQL = 'SELECT (SELECT max("rows") FROM {0}runs), (SELECT count(*) FROM {0}edges)'


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Two read-only results, of 400 and of 900 rows."""
    files = []
    for rows in (400, 900):
        random = np.random.default_rng(rows)
        frame = pd.DataFrame({"g": random.choice(["a", "O'Hare %s", "é"], rows)})
        frame["x"], frame["z"] = random.integers(0, 9, (2, rows))
        frame["y"] = (frame["g"] == "a") * 3 + (frame["x"] > 5) + random.normal(size=rows)
        files.append(tmp_path_factory.mktemp("results") / "result.duckdb")
        explanet.explain(frame, target="y", max_candidates=rows // 20).save(files[-1])
        files[-1].chmod(0o444)
    return files


class Sqlite:
    prefix = "churn_"

    def __init__(self, file):
        self.file, self.url = file, f"sqlite:///{file}"

    def execute(self, sql):
        with closing(sqlite3.connect(self.file, isolation_level=None, timeout=0)) as connection:
            return connection.execute(sql).fetchall()


class Postgres:
    prefix = "churn."

    def __init__(self, database):
        self.url, self.execute = database.url.replace("://", "+psycopg://"), database.execute


@pytest.fixture(params=["adbc", "sqlalchemy", "sqlite"])
def target(request, tmp_path, monkeypatch):
    """PostgreSQL also stands in for the databases with schemas that SQLAlchemy reaches."""
    if request.param == "sqlite":
        return Sqlite(tmp_path / "target.sqlite")
    if request.param == "sqlalchemy":
        monkeypatch.setattr("explanet.workspace.publishing.is_postgres", lambda _: False)
    return Postgres(request.getfixturevalue("postgres"))


def stored(file, sql):
    with duckdb.connect(file, read_only=True) as database:
        return database.execute(sql).fetchall()


def numbered(row):
    """SQLite has no Booleans."""
    return [int(value) if isinstance(value, bool) else value for value in row]


def state(place):
    if hasattr(place, "execute"):
        return place.execute(STATE_SQL.format(place.prefix))
    return stored(place, STATE_SQL.format(""))


def edited(file, folder, sql):
    copy = shutil.copyfile(file, folder / "edited.duckdb")
    with duckdb.connect(copy) as database:
        database.execute(sql)
    return copy


def before_reading(monkeypatch, name, action):
    """Act in the middle of a publication: the table is emptied, and its rows are yet to come."""
    rows = Relation.rows

    def interrupted(relation, **options):
        if relation.name == name:
            action()
        return rows(relation, **options)

    monkeypatch.setattr(Relation, "rows", interrupted)


def test_every_table_holds_what_the_file_holds(results, target):
    check_publishable(target.url, "churn", "me")
    for file in results:
        publish(file, target.url, "churn", "me")
    for name in PUBLISHED:
        counting = "SELECT count(*) FROM {}"
        assert target.execute(counting.format(target.prefix + name)) == stored(
            file, counting.format(name)
        )
    for name in ("drivers", "edges", "explanations", "look_alikes"):
        expected = stored(file, f"SELECT * FROM {name} ORDER BY 1, 2, 3, 4")
        found = target.execute(f"SELECT * FROM {target.prefix}{name} ORDER BY 1, 2, 3, 4")
        assert expected
        assert list(map(numbered, found)) == [
            pytest.approx(numbered(row), abs=1e-9) for row in expected
        ]
    [(operands,)] = target.execute(f"SELECT operands FROM {target.prefix}conditions LIMIT 1")
    operands = json.loads(operands) if isinstance(operands, str) else operands
    assert [(operands,)] == stored(file, "SELECT operands FROM conditions LIMIT 1")


def test_readers_see_the_old_version_until_the_new_one_is_whole(results, target, monkeypatch):
    old, new = results
    publish(old, target.url, "churn", "me")
    seen = []
    before_reading(monkeypatch, "edges", lambda: seen.append(state(target)))
    publish(new, target.url, "churn", "me")
    assert [*seen, state(target)] == [state(old), state(new)]


def test_a_failure_changes_nothing(results, target, monkeypatch):
    old, new = results
    publish(old, target.url, "churn", "me")
    before_reading(monkeypatch, "drivers", lambda: 1 / 0)
    with pytest.raises(PublishError):
        publish(new, target.url, "churn", "me")
    assert state(target) == state(old)


def test_what_is_not_ours_is_never_replaced(results, target):
    old, new = results
    publish(old, target.url, "churn", "me")
    publish(new, target.url, "other", "you")

    def refused(owner, reason):
        with pytest.raises(PublishError, match=reason):
            check_publishable(target.url, "churn", owner)
        with pytest.raises(PublishError, match=reason):
            publish(new, target.url, "churn", owner)

    refused("you", "another analysis")
    target.execute(f"DROP TABLE {target.prefix}aliases")
    target.execute(f"CREATE TABLE {target.prefix}ALIASES AS SELECT 7 AS subgroup_id")
    refused("me", "not made by explanet")
    assert target.execute(f"SELECT * FROM {target.prefix}aliases") == [(7,)]
    assert state(target) == state(old)


def test_a_later_version_adds_its_columns(results, target, tmp_path):
    publish(results[0], target.url, "churn", "me")
    target.execute(f"ALTER TABLE {target.prefix}runs ADD COLUMN remark text")
    target.execute(f"CREATE VIEW mine AS SELECT z FROM {target.prefix}explanations")
    [(view,)] = stored(
        results[1], "SELECT sql FROM duckdb_views() WHERE view_name = 'explanations'"
    )
    body = view.partition(" AS ")[2].rstrip(";\n")
    later = edited(
        results[1],
        tmp_path,
        f"ALTER TABLE runs ADD novel VARCHAR DEFAULT 'a' || chr(0); "
        f"CREATE OR REPLACE VIEW explanations AS SELECT 5 AS novel, * FROM ({body}) AS earlier",
    )
    publish(later, target.url, "churn", "me")
    assert target.execute(f"SELECT novel, remark FROM {target.prefix}runs") == [("a\ufffd", None)]
    assert target.execute(f"SELECT DISTINCT novel FROM {target.prefix}explanations") == [(5,)]
    publish(results[0], target.url, "churn", "me")
    assert target.execute(f"SELECT DISTINCT novel FROM {target.prefix}explanations") == [(None,)]
    assert target.execute("SELECT count(*) FROM mine") == stored(
        results[0], "SELECT count(*) FROM explanations"
    )


def test_grants_views_comments_and_open_transactions_survive(results, postgres):
    old, new = results
    schema, name = 'Odd "one"', '"Odd ""one"""'
    publish(old, postgres.url, schema, "me")
    postgres.execute(
        f"GRANT SELECT ON ALL TABLES IN SCHEMA {name} TO pg_monitor; "
        f"CREATE VIEW best AS SELECT size FROM {name}.drivers WHERE rank = 1; "
        "CREATE PUBLICATION everything FOR ALL TABLES"
    )
    with postgres.connect() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ")
        reader.execute(f"SELECT count(*) FROM {name}.explanations")
        publish(new, postgres.url, schema, "me")
        assert reader.execute(STATE_SQL.format(f"{name}.")).fetchall() == state(old)
        reader.execute("COMMIT")
    assert [(int(postgres.psql("TABLE best")),)] == stored(new, "SELECT size FROM drivers LIMIT 1")
    granted = (
        "SELECT table_name FROM information_schema.table_privileges WHERE grantee = 'pg_monitor'"
    )
    assert {
        table for (table,) in postgres.execute(f"{granted} AND table_schema != 'pg_catalog'")
    } == set(PUBLISHED)
    assert "The subgroup S that is explained." in postgres.psql(rf"\d+ {name}.explanations")
    assert "One row per positive weight" in postgres.psql(rf"\dt+ {name}.edges")


def test_the_wait_for_a_lock_is_bounded(results, postgres, tmp_path, monkeypatch):
    monkeypatch.setattr("explanet.workspace.publishing.postgres.EXCLUSIVE_LOCK_SECONDS", 0.05)
    publish(results[0], postgres.url, "churn", "me")
    later = edited(results[1], tmp_path, "ALTER TABLE runs ADD novel INTEGER")
    with postgres.connect() as user, user.transaction():
        user.execute("TABLE churn.runs")
        with pytest.raises(PublishError, match="lock timeout"):
            publish(later, postgres.url, "churn", "me")
        user.execute("LOCK churn.edges")
        monkeypatch.setattr("explanet.workspace.publishing.postgres.LOCK_SECONDS", 0.05)
        with pytest.raises(PublishError, match="lock timeout"):
            publish(results[1], postgres.url, "churn", "me")
    assert state(Postgres(postgres)) == state(results[0])


def test_publishers_take_turns_and_old_rows_give_up_their_space(results, postgres):
    def size_after(times):
        for _ in range(times):
            publish(results[1], postgres.url, "churn", "me")
        return postgres.execute("SELECT pg_relation_size('churn.edges')")[0][0]

    first = size_after(1)
    assert size_after(6) <= 3 * first
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(size_after, [1] * 3))
    assert state(Postgres(postgres)) == state(results[1])


def test_the_check_finds_what_would_fail_and_leaves_no_trace(postgres, monkeypatch):
    check_publishable(postgres.url, "churn", "me")
    assert "churn" not in postgres.psql(r"\dn")

    role = f"{postgres.name}_guest"
    postgres.execute(f"CREATE ROLE {role} LOGIN PASSWORD 's3cret'; CREATE SCHEMA closed")
    monkeypatch.setenv("DB_PASSWORD", "s3cret")
    guest = postgres.url.replace("explanet@", f"{role}:${{DB_PASSWORD}}@")
    for url, schema, reason in [
        (guest, "churn", "permission denied"),
        (guest, "closed", "may not create tables"),
        (guest, "x" * 64, "63 bytes"),
        (guest.replace("DB_PASSWORD", "EXPLANET_UNSET"), "churn", "EXPLANET_UNSET"),
        (replace(postgres, port=free_port()).url.replace("@", ":s3cret@"), "churn", "refused"),
        ("results.duckdb", "churn", "not a SQLAlchemy URL"),
    ]:
        with pytest.raises(PublishError, match=reason) as raised:
            check_publishable(url, schema, "me")
        assert "s3cret" not in "".join(traceback.format_exception(raised.value))


def test_a_file_that_is_no_result(tmp_path):
    duckdb.connect(tmp_path / "other.duckdb").close()
    with pytest.raises(PublishError, match="Cannot read the result"):
        publish(tmp_path / "other.duckdb", f"sqlite:///{tmp_path}/t.sqlite", "churn", "me")
