import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

import explanet
from explanet.model.paths import shipped
from explanet.results import schema as result_schema
from explanet.workspace.catalog import database, jobs
from explanet.workspace.catalog.schema import metadata
from tests.tables import base_table


def ask(workspace_path, query):
    with closing(sqlite3.connect(workspace_path / "catalog.sqlite")) as connection:
        return connection.execute(query).fetchall()


@pytest.fixture
def next_version(tmp_path, monkeypatch):
    """Pretend to be a later explanet, with one more migration."""

    def become(file, text):
        folder = shutil.copytree(shipped("migrations"), tmp_path / "migrations")
        (folder / file).parent.mkdir(exist_ok=True)
        (folder / file).write_text(text)
        for module in (database, result_schema):
            monkeypatch.setattr(module, "shipped", lambda _: folder)

    return become


def revision(*steps):
    head = (
        f'from alembic import op\nrevision, down_revision = "9000", "{database._latest_revision()}"'
    )
    return f"{head}\ndef upgrade():\n" + "".join(f"    op.execute({step!r})\n" for step in steps)


def test_the_revisions_make_the_schema_that_the_code_uses(workspace):
    with create_engine(f"sqlite:///{workspace.path}/catalog.sqlite").connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_catalog_is_upgraded_and_then_refused_by_the_older_version(
    workspace, source, next_version, monkeypatch
):
    workspace.add("a", source, target="returned")
    next_version("catalog/versions/9000_x.py", revision("ALTER TABLE analyses ADD extra TEXT"))
    assert explanet.Workspace(workspace.path).list().name.tolist() == ["a"]
    assert ask(workspace.path, "SELECT name, extra FROM analyses") == [("a", None)]
    assert len(list(workspace.path.glob("catalog.*.backup"))) == 1
    monkeypatch.undo()
    with pytest.raises(explanet.WorkspaceError, match="Upgrade explanet"):
        explanet.Workspace(workspace.path)


def test_an_upgrade_that_fails_changes_nothing(workspace, next_version):
    before = ask(workspace.path, "SELECT * FROM sqlite_schema")
    next_version("catalog/versions/9000_x.py", revision("DROP TABLE tokens", "NONSENSE"))
    with pytest.raises(explanet.WorkspaceError):
        explanet.Workspace(workspace.path)
    assert ask(workspace.path, "SELECT * FROM sqlite_schema") == before


def test_a_result_is_upgraded_in_memory_and_then_refused_by_the_older_version(
    tmp_path, next_version, monkeypatch
):
    explanet.explain(base_table(), "y").save(old := tmp_path / "old.duckdb")
    before = old.read_bytes()
    next_version("results/9000_x.sql", "ALTER TABLE runs ADD extra INTEGER DEFAULT 7")
    upgraded = explanet.load(old)
    assert (upgraded.run["extra"], len(upgraded.drivers), old.read_bytes()) == (7, 1, before)
    upgraded.save(new := tmp_path / "new.duckdb")
    monkeypatch.undo()
    with pytest.raises(explanet.ResultError, match="format version 9000"):
        explanet.load(new)


def test_many_may_make_one_workspace_at_once(tmp_path):
    with ThreadPoolExecutor(4) as threads:
        made = list(threads.map(explanet.Workspace, [tmp_path / "new"] * 4))
    assert len(ask(made[0].path, "SELECT * FROM workspace")) == 1


def test_a_damaged_catalog_gets_a_clear_error(tmp_path):
    (tmp_path / "catalog.sqlite").write_text("not a database" * 100)
    with pytest.raises(explanet.WorkspaceError, match="Cannot use the catalog"):
        explanet.Workspace(tmp_path)


def test_the_log_of_failures_is_bounded(workspace, source, monkeypatch):
    monkeypatch.setitem(jobs._KEPT, "failed", 2)
    workspace.add("a", source, target="returned")
    for _ in range(3):
        refresh = workspace.begin_refresh("a", "manual")
        refresh.stop("Not now.")
        refresh.run()
    assert workspace.runs("a").job_id.tolist() == [3, 2]
