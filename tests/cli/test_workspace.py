import json

import pytest

from tests.tables import base_table


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EXPLANET_WORKSPACE", str(tmp_path / "workspace"))
    monkeypatch.chdir(tmp_path)
    base_table().to_csv("t.csv", index=False)


def test_from_add_to_remove(run):
    added = run("add", "t", "t.csv", "--target", "y", "--cron", "@daily", "--time-zone", "UTC")
    assert "t.duckdb" in added.out
    assert run("refresh") == (0, "t: refreshed, run 1\n", "")
    base_table().replace({"a": "[red]z"}).to_csv("t.csv", index=False)
    assert json.loads(run("refresh", "t", "--json").out)[0]["run_id"] == 2

    assert "@daily (UTC)" in run("list").out
    assert [job["status"] for job in json.loads(run("runs", "t", "--json").out)] == [
        "refreshed"
    ] * 2
    assert "g = '[red]z'" in run("history", "t").out
    assert [row["change"] for row in json.loads(run("changes", "t", "--json").out)] == [
        "new",
        "gone",
    ]
    assert json.loads(run("sql", "SELECT size FROM t.drivers", "--json").out) == [{"size": 200}]
    assert run("sql", "SELECT '=1' AS a, [1] AS b", "--csv").out == '"a","b"\n"\'=1","[1]"\n'
    assert run("remove", "t").status == 0
    assert json.loads(run("list", "--json").out) == []


def test_one_failure_does_not_stop_the_other_refreshes(run):
    run("add", "bad", "t.csv", "--target", "g")
    run("add", "good", "t.csv", "--aspects")
    status, out, err = run("refresh")
    assert (status, out) == (1, "good: refreshed, run 1\n")
    assert err.startswith('Error: Refreshing "bad" failed.')
    assert "--positive" in run("runs", "bad").out


def test_tokens(run):
    secret = run("token", "create", "bi", "--expires", "90d").out.strip()
    assert len(secret) > 40
    [listed] = json.loads(run("token", "list", "--json").out)
    assert (listed["name"], listed["scope"]) == ("bi", "read")
    assert run("token", "create", "bi").status == 1
    assert [run("token", "revoke", "bi").status for _ in range(2)] == [0, 1]
