"""A scheduled analysis on a real PostgreSQL, read from it and published to it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import NullPool, create_engine, make_url

import explanet
from tests.service.orders import orders
from tests.serving import until


@pytest.fixture
def warehouse(postgres, workspace):
    url = make_url(postgres.url).set(drivername="postgresql+psycopg")
    orders().to_sql("orders", create_engine(url, poolclass=NullPool), index=False)
    workspace.add("a", postgres.url, table="orders", target="returned", publish=postgres.url)
    workspace.refresh("a")
    return postgres


def test_each_kind_of_change_refreshes_and_no_change_does_not(workspace, warehouse):
    swap = (
        "UPDATE orders SET price = other.price FROM orders AS other "
        "WHERE orders.order_id + other.order_id = 10001"
    )
    for statement, status in [
        ("VACUUM FULL orders", "unchanged"),
        ("INSERT INTO orders VALUES (1, 'east', 1, 1, true, 0)", "refreshed"),
        ("DELETE FROM orders WHERE order_id = 1", "refreshed"),
        (swap, "refreshed"),
        ("UPDATE orders SET price = price", "unchanged"),
    ]:
        warehouse.execute(statement)
        assert workspace.refresh("a").status == status, statement
    assert warehouse.execute("SELECT max(run_id) FROM a.runs") == [(4,)]


def test_stored_predicates_count_the_same_rows_there(warehouse):
    [(population,)] = warehouse.execute("SELECT population FROM a.runs")
    subgroups = warehouse.execute("SELECT predicate, size FROM a.subgroups")
    counts = ", ".join(f"count(*) FILTER (WHERE {predicate})" for predicate, _ in subgroups)
    [counted] = warehouse.execute(f"SELECT {counts} FROM orders WHERE {population}")
    assert list(counted) == [size for _, size in subgroups] != []


def test_psql_reads_whole_runs_during_a_refresh(workspace, warehouse):
    warehouse.execute("DELETE FROM orders WHERE order_id < 5500")
    both = "SELECT DISTINCT round(size / share), (SELECT max(run_id) FROM a.runs) FROM a.subgroups"
    with ThreadPoolExecutor() as threads:
        seen, refreshing = {warehouse.psql(both)}, threads.submit(workspace.refresh, "a")
        while not refreshing.done():
            seen.add(warehouse.psql(both))
    assert {each.strip() for each in (*seen, warehouse.psql(both))} == {"2000|1", "1500|2"}


def test_a_dropped_connection(workspace, warehouse):
    warehouse.execute("DELETE FROM orders WHERE order_id < 5500")
    with warehouse.connect() as blocker, ThreadPoolExecutor() as threads:
        blocker.execute("BEGIN; LOCK orders")
        refreshing = threads.submit(workspace.refresh, "a")
        waiting = (
            "FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()"
        )
        until(lambda: warehouse.execute(f"SELECT pg_terminate_backend(pid) {waiting}"))
        blocker.execute("ROLLBACK")
        with pytest.raises(explanet.RefreshError, match="connection"):
            refreshing.result()
    assert "connection" in workspace.runs("a").error[0]
    assert workspace.result("a").run["rows"] == 2000
    assert workspace.refresh("a").run_id == 2


def test_publishing_that_failed_is_made_up_without_a_new_run(workspace, warehouse):
    warehouse.execute("DELETE FROM orders WHERE order_id < 5500")
    warehouse.execute("ALTER TABLE a.runs ADD CONSTRAINT just_one CHECK (run_id = 1)")
    with pytest.raises(explanet.RefreshError, match="just_one"):
        workspace.refresh("a")
    assert warehouse.execute("SELECT max(run_id) FROM a.history") == [(1,)]
    warehouse.execute("ALTER TABLE a.runs DROP CONSTRAINT just_one")
    assert workspace.refresh("a").run_id == 2
    assert warehouse.execute("SELECT max(run_id) FROM a.history") == [(2,)]


def test_a_password_reaches_no_file(workspace, warehouse, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", secret := "sesame-4711")
    head, tail = warehouse.url.split("@")
    with pytest.raises(explanet.OptionError, match="stores none"):
        workspace.add("b", f"{head}:{secret}@{tail}", table="orders", target="returned")
    for name, table in (("b", "orders"), ("c", "missing")):
        workspace.add(name, f"{head}:${{DB_PASSWORD}}@{tail}", table=table, target="returned")
        workspace.begin_refresh(name, "manual").run()
    assert workspace.list().status.tolist() == ["ok", "ok", "failed"]
    assert secret not in str(workspace.result("b").run)
    files = [each for each in workspace.path.rglob("*") if each.is_file()]
    assert not any(secret.encode() in file.read_bytes() for file in files)


def test_text_is_ordered_alike_whatever_the_collation(postgres):
    postgres.execute(
        """
        CREATE TYPE size AS ENUM ('small', 'medium', 'large');
        CREATE TABLE t AS SELECT
            (ARRAY['a', 'B', 'b', 'Z', 'é'])[1 + i % 5] COLLATE "en-x-icu" AS name,
            (ARRAY['small', 'medium', 'large'])[1 + i % 3]::size AS size,
            md5((i % 7)::text)::uuid AS id, i % 4 AS y
        FROM generate_series(1, 210) AS i
        """
    )
    sizes = {
        "name < 'a'": 84,
        "'b' < name": 42,
        "name BETWEEN 'B' AND 'a'": 126,
        "size > 'medium' AND size <= 'zero'": 70,
        "name < 'a' OR size < 'm'": 126,
        "name NOT BETWEEN 'C' AND 'b'": 84,
        "id >= 'C0000000-0000-0000-0000-000000000000'": 150,
        """lower(name) COLLATE "C" > 'z'""": 42,
    }
    for written, size in sizes.items():
        result = explanet.explain(postgres.url, "y", table="t", subgroups=[written])
        [(predicate, ours)] = result.subgroups[["predicate", "size"]].to_numpy()
        [(theirs,)] = postgres.execute(f"SELECT count(*) FROM t WHERE {predicate}")
        assert (ours, theirs, len(result.rows(1))) == (size, size, size), predicate
