"""SQL over HTTP cannot write, read a file, or outlast its limits."""

import pytest

import explanet
from explanet.workspace import sandbox


@pytest.fixture
def client(server):
    with server.client() as connected:
        yield connected


def attempts(folder, result, secret):
    return [
        f"FROM read_text('{secret}')",
        f"FROM '{secret}'",
        f"FROM glob('{folder}/*')",
        f"FROM read_blob('{result}')",
        f"COPY (SELECT 1) TO '{folder}/new.csv'",
        f"DETACH orders; COPY (SELECT 1) TO '{result}'",
        f"ATTACH '{folder}/new.duckdb'",
        f"EXPORT DATABASE '{folder}/new'",
        f"EXPLAIN ANALYZE COPY (SELECT 1) TO '{folder}/new.csv'",
        "WITH gone AS (DELETE FROM orders.edges RETURNING *) FROM gone",
        "EXPLAIN ANALYZE DROP TABLE orders.edges",
        "SET enable_external_access = true",
        "SET max_execution_time = 0",
        f"LOAD '{folder}/new.duckdb_extension'",
    ]


def test_it_cannot_write_or_read_a_file(server, client, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    result = server.workspace.versions("orders").file(1)
    before = result.read_bytes()
    # The settings must hold by themselves, without the check on the kind of statement.
    monkeypatch.setattr(sandbox, "_check_statement", lambda *_: None)
    snapshot = server.workspace.versions("orders").snapshot(1)
    for query in [*attempts(tmp_path, result, secret), f"FROM '{snapshot}'"]:
        with pytest.raises(explanet.ResultError):
            client.sql(query)
        with pytest.raises(explanet.ResultError):
            sandbox.run_query({"orders": result}, query, sandbox.Limits())
    assert (list(tmp_path.iterdir()), result.read_bytes()) == ([secret], before)


@pytest.mark.parametrize(
    "query",
    [
        "WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT count(*) FROM n",
        # One call of a function, which DuckDB cannot interrupt.
        "SELECT levenshtein(repeat('a', 3000000), repeat('b', 3000000))",
    ],
)
def test_it_cannot_outlast_its_limit(client, query):
    with pytest.raises(explanet.LimitError, match=r"longer than its limit of 0\.3 s"):
        client.sql(query, timeout=0.3)
    assert len(client.sql("FROM orders.drivers")) == 2


@pytest.mark.parametrize(
    "query",
    [
        "SELECT len(list(range)) FROM range(500_000_000)",
        "SELECT length(repeat('x', 2_000_000_000 + range)) FROM range(2)",
    ],
)
def test_it_cannot_take_more_memory(client, query):
    with pytest.raises(explanet.LimitError, match="memory"):
        client.sql(query)


def test_the_row_limit_never_cuts_an_answer_silently(server, client):
    with pytest.raises(explanet.LimitError, match="5,000 rows"):
        client.sql("FROM range(5001)")
    with server.http() as http:
        answer = http.post("/api/sql", json={"query": "FROM range(1e9::INT)", "max_rows": 10**6})
    assert (len(answer.json()["rows"]), answer.json()["truncated"]) == (5000, True)


def test_everyday_queries_work(client):
    assert "drivers" in client.sql("SHOW ALL TABLES").name.tolist()
    assert "effect" in client.sql("DESCRIBE orders.drivers;").column_name.tolist()
    assert client.sql("PIVOT orders.history ON rank USING max(size) GROUP BY run_id").shape == (
        1,
        3,
    )


def test_a_pivot_cannot_be_stored(client):
    with pytest.raises(explanet.ResultError, match="read-only"):
        client.sql("CREATE TABLE orders.kept AS PIVOT orders.history ON rank USING max(size)")


def test_a_table_without_its_analysis_gets_a_hint(client):
    with pytest.raises(explanet.ResultError, match=r"ANALYSIS\.TABLE"):
        client.sql("FROM drivers")
