import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import explanet
from tests.service.orders import orders
from tests.serving import children, serving, until


@pytest.fixture
def http(server):
    with server.http() as client:
        yield client


def operations(http):
    for path, methods in http.get("/api/openapi.json").json()["paths"].items():
        filled = path.format(name="orders", table="drivers", job_id=1)
        yield from ((method.upper(), filled) for method in methods)


def test_everything_under_api_needs_a_live_token(server, http):
    tokens = server.workspace.tokens
    revoked, expired = tokens.create("revoked", "write"), tokens.create("brief", "write", "1s")
    tokens.revoke("revoked")
    time.sleep(1)
    others = [("GET", "/api"), ("GET", "/api/nothing"), ("GET", "/api/openapi.json")]
    for method, path in [*operations(http), *others]:
        for header in ("", "Bearer", "Bearer x", f"Bearer {revoked}", f"Bearer {expired}"):
            answer = http.request(method, path, headers={"Authorization": header})
            assert (answer.status_code, answer.json()["error"]) == (401, "AccessError")


def test_a_read_token_changes_nothing(server, http):
    with server.http(server.workspace.tokens.create("reader")) as reader:
        refused = {op for op in operations(http) if reader.request(*op).status_code == 403}
    assert refused == {
        ("POST", "/api/analyses"),
        ("DELETE", "/api/analyses/orders"),
        ("POST", "/api/analyses/orders/refresh"),
    }


def test_the_first_start_shows_a_token_that_is_stored_only_as_a_hash(server):
    [secret] = re.findall(r"Token: (\S+)", server.log_file.read_text())
    with server.client(secret) as client:
        assert "orders" in client.list().name.tolist()
    assert secret.encode() not in (server.workspace.path / "catalog.sqlite").read_bytes()
    assert server.token not in server.log_file.read_text()
    assert server.url.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "extra",
    [
        {"source": "orders.csv"},
        {"options": {"source": "orders.csv"}},
        {"options": {"publish": "sqlite:///new.db"}},
        {"options": {"query": "FROM 'orders.csv'"}},
        {"options": {"table": "other"}},
        {"options": {"cluster": "tcp://127.0.0.1:0"}},
        {"options": {"replace": True}},
    ],
)
def test_no_request_names_a_source_or_a_target(http, extra):
    options = {"target": "price", **extra.get("options", {})}
    new = {"name": "new", "source_of": "orders", **extra, "options": options}
    assert http.post("/api/analyses", json=new).json()["error"] == "OptionError"
    assert http.get("/api/analyses/new").status_code == 404


@pytest.mark.parametrize(
    "predicate",
    ["TRUE); COPY source TO '{}'; --", "price > (SELECT count(*) FROM '{}')", "1; ATTACH '{}'"],
)
def test_predicates_are_parsed_and_never_spliced(http, tmp_path, predicate):
    text = predicate.format(tmp_path / "new.csv")
    for route, body in {
        "interventions": {"subgroup": 1, "by": text},
        "explainers": {"subgroup": text},
        "aspects": {"row": 0, "among": text},
        "contrast": {"row": 0, "subgroup": text},
    }.items():
        answer = http.post(f"/api/analyses/orders/{route}", json=body)
        assert (answer.status_code, answer.json()["error"]) == (422, "PredicateError")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", ["results/subgroups", "results/explanations", "rank"])
def test_pages_add_up_to_the_table(server, http, path):
    result = server.workspace.result("orders")
    whole = {"rank": result.rank(), "results/subgroups": result.subgroups}.get(path)
    whole = result.sql("FROM explanations ORDER BY 1, 2") if whole is None else whole
    rows, offset = [], 0
    while offset is not None:
        window = {"limit": len(whole) // 3 + 1, "offset": offset, "run_id": 1}
        page = http.get(f"/api/analyses/orders/{path}", params=window).json()
        rows, offset = rows + page["rows"], page["next_offset"]
    assert page["columns"] == list(whole.columns)
    assert [row[:2] for row in rows] == whole.iloc[:, :2].to_numpy().tolist()


def test_seeds_are_those_of_the_result(server, http):
    rows = http.get("/api/analyses/orders/seeds?k=2").json()["rows"]
    assert [row[0] for row in rows] == server.workspace.result("orders").seeds(
        2
    ).subgroup_id.tolist()


def test_probes_and_pages_need_no_token_and_show_no_data(server, http):
    anonymous = {"Authorization": ""}
    for path in ("/healthz", "/metrics", "/", "/docs", "/openapi.json"):
        answer = http.get(path, headers=anonymous)
        assert answer.status_code == 200
        assert "orders" not in answer.text
    assert "explanet_request_seconds_count" in http.get("/metrics", headers=anonymous).text
    assert 'explanet_checked_timestamp_seconds{analysis="orders"}' in http.get("/metrics").text
    assert {"event": "request", "path": "/docs", "status": 200}.items() <= next(
        each for each in server.events() if each.get("path") == "/docs"
    ).items()


def test_a_huge_or_malformed_request_is_refused(http):
    assert http.post("/api/sql", content=bytes(5 << 20)).status_code == 413
    assert http.post("/api/sql", content=iter([b"{}"])).status_code == 411
    answer = http.post("/api/sql", content=b"{", headers={"Content-Type": "application/json"})
    assert (answer.status_code, answer.json()["error"]) == (422, "OptionError")


def test_readers_see_whole_runs_while_it_refreshes(workspace, source):
    workspace.add("a", source, target="returned")
    workspace.refresh("a")
    sizes = (
        "SELECT DISTINCT round(size / share) - (SELECT max(run_id) FROM a.runs) FROM a.subgroups"
    )
    with serving(workspace) as server, server.client() as client, ThreadPoolExecutor() as threads:

        def read():
            while not refreshing.done():
                assert client.sql(sizes).iloc[:, 0].tolist() == [1999]

        def refresh():
            for rows in (2001, 2002):
                orders(rows=rows).to_parquet(source)
                client.refresh("a")

        refreshing = threads.submit(refresh)
        for each in [refreshing, threads.submit(read), threads.submit(read)]:
            each.result()
        assert client.analysis("a").run_id == 3


def test_the_client_says_when_nobody_answers():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with (
            explanet.connect(url, timeout=0.1) as client,
            pytest.raises(explanet.ServiceError, match=r"within 0\.1 s"),
        ):
            client.list()


def test_schemathesis_finds_no_server_error(workspace, source, tmp_path):
    for name in ("a", "b"):
        workspace.add(name, source, target="returned", max_candidates=20)
    workspace.refresh("a")
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"path.name" = "a"\n"query.run_id" = 1\n'
        '[[operations]]\ninclude-name-regex = "DELETE|refresh"\nparameters = { "path.name" = "b" }'
    )
    with serving(workspace) as server:
        fuzzer = [
            Path(sys.executable).with_name("schemathesis"),
            "run",
            f"{server.url}/openapi.json",
        ]
        flags = "--checks not_a_server_error --max-examples 15 --seed 1 --phases examples,fuzzing"
        outcome = subprocess.run(
            [*fuzzer, "-H", f"Authorization: Bearer {server.token}", *flags.split()],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        statuses = [each["status"] for each in server.events() if each["event"] == "request"]
    assert outcome.returncode == 0, outcome.stdout
    assert statuses.count(200) > 50
    assert max(statuses) < 500


def test_errors_do_not_say_where_the_workspace_is(workspace, source):
    workspace.add("a", source, target="returned")
    (workspace.path / "b.duckdb").touch()
    with serving(workspace) as server, server.http() as http:
        new = {"name": "b", "source_of": "a", "options": {"target": "price"}}
        assert http.post("/api/analyses", json=new).json()["message"].startswith("b.duckdb is in")
        (workspace.path / "catalog.sqlite").write_text("not a database" * 100)
        for path, header in (("/api/analyses", "Bearer guess"), ("/metrics", "")):
            answer = http.get(path, headers={"Authorization": header})
            assert (answer.status_code, "catalog" in answer.text) == (503, False)
        assert any("catalog.sqlite" in each.get("error", "") for each in server.events())
        assert not any("traceback" in each for each in server.events())


def test_each_kind_of_work_has_its_own_processes_and_they_end_with_the_server(workspace, source):
    workspace.add("a", source, target="returned")
    workspace.refresh("a")
    endless = "SELECT sum(range) FROM range(1e15::BIGINT)"
    with (
        ThreadPoolExecutor() as threads,
        serving(workspace, "--sql-seconds", "600") as server,
        server.client() as client,
    ):
        for _ in range(2):
            client.result("a").intervene(1, by=2)
        [questions] = children(server.process.pid)
        asking = threads.submit(client.sql, endless)
        [queries] = until(lambda: set(children(server.process.pid)) - {questions}, 30)
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert isinstance(asking.exception(), explanet.ServiceError)
    assert [pid for pid in (questions, queries) if Path(f"/proc/{pid}").exists()] == []
