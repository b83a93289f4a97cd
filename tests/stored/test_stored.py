"""Workspaces that earlier versions wrote open whole, and go on."""

import tarfile
from pathlib import Path

import pytest

import explanet
from explanet.results.schema import empty_result
from tests.stored.freeze import SOURCE, current_archive, write_orders

ARCHIVES = sorted(Path(__file__).parent.glob("*.txz"))
COLUMNS_SQL = "SELECT table_name, column_name, data_type FROM information_schema.columns"


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def workspace(request, tmp_path):
    with tarfile.open(request.param) as frozen:
        frozen.extractall(tmp_path / "workspace", filter="data")
    return explanet.Workspace(tmp_path / "workspace")


def test_todays_format_is_stored():
    assert current_archive() in ARCHIVES, "Run python -m tests.stored.freeze."


def test_it_opens_whole(workspace):
    [analysis] = workspace.analyses()
    assert (analysis.status, analysis.run_id, analysis.schedule) == ("ok", 2, "every 1d")
    assert workspace.runs("orders").status.tolist() == ["refreshed", "refreshed"]
    assert [(token.name, token.scope) for token in workspace.tokens.list()] == [("reader", "read")]

    result = explanet.load(workspace.path / "orders.duckdb")
    assert result.drivers.effect.tolist() == pytest.approx([6, 2], abs=0.4)
    assert result.changes.change.tolist() == ["stronger"]
    assert workspace.sql("FROM orders.history").run_id.tolist() == [1, 1, 2, 2]
    assert len(workspace.result("orders").rows("region = 'north'")) == result.drivers["size"][0]


def test_its_result_has_todays_columns(workspace):
    """A change to the result's tables fails here until it has its migration."""
    stored = workspace.result("orders").connection().sql(COLUMNS_SQL).fetchall()
    assert set(stored) == set(empty_result().sql(COLUMNS_SQL).fetchall())


def test_its_history_goes_on(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in SOURCE.items():
        monkeypatch.setenv(name, value)
    write_orders(north=4)
    assert workspace.refresh("orders").run_id == 3
    changes = workspace.result("orders").changes
    assert (changes.change.tolist(), changes.series_id.nunique()) == (["weaker", "stronger"], 1)
