import os
import stat
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pytest

import explanet
from explanet.model.progress import listening
from tests.service.orders import orders


def test_only_a_change_of_rows_or_definition_recomputes(workspace, source):
    workspace.add("a", source, target="returned")
    assert workspace.refresh("a").status == "refreshed"

    orders().sample(frac=1, random_state=1).to_parquet(source, index=False)
    assert workspace.refresh("a").status == "unchanged"
    workspace.add("a", source, target="returned", every="1h", replace=True)
    assert workspace.refresh("a").status == "unchanged"

    swapped = orders()
    swapped.loc[[0, 1], "price"] = swapped.price[[1, 0]].to_numpy()
    swapped.to_parquet(source)
    assert workspace.refresh("a").run_id == 2
    workspace.add("a", source, target="returned", depth=1, replace=True)
    assert workspace.refresh("a").run_id == 3


def test_an_untouched_file_is_not_read_but_a_disguised_change_is(workspace, tmp_path):
    orders().to_csv(file := tmp_path / "orders.csv", index=False)
    time.sleep(2.1)  # A file's times count only once they are in the past.
    workspace.add("a", file, target="returned")
    workspace.refresh("a")
    steps = []
    with listening(lambda step, _: steps.append(step)):
        workspace.refresh("a")
    assert steps == ["Checking the source"]

    before = file.stat()
    file.write_text(file.read_text().replace("north", "south", 1))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert workspace.refresh("a").status == "refreshed"


def test_a_result_can_be_shown_after_its_rows_are_pruned(workspace, source):
    workspace.add("a", source, target="returned", keep=2)
    workspace.refresh("a")
    result = workspace.result("a")
    for _ in range(2):
        workspace.refresh("a", force=True)
    assert "region" in result.report()
    look_alike = result.sql("FROM explanations WHERE explainer_id = 1").explained_id[0]
    assert 1 in result.explainers(look_alike).driver_id.tolist()
    with pytest.raises(explanet.NotFoundError):
        result.rows(1)


def test_readers_keep_their_version_and_old_files_are_pruned(workspace, source):
    workspace.add("a", source, target="returned", keep=2)
    workspace.refresh("a")
    link = workspace.path / "a.duckdb"
    assert not link.stat().st_mode & 0o222
    with duckdb.connect(link, read_only=True) as reader:
        assert len(workspace.sql("FROM a.runs")) == len(workspace.result("a").sql("FROM runs")) == 1
        for seed in (1, 2):
            orders(seed).to_parquet(source)
            workspace.refresh("a")
        assert reader.sql("SELECT max(run_id) FROM history").fetchall() == [(1,)]
        with duckdb.connect(link, read_only=True) as later:
            assert later.sql("SELECT list(run_id) FROM runs").fetchall() == [([1, 2, 3],)]
    assert workspace.versions("a").run_ids() == [2, 3]
    assert {file.name for file in workspace.path.glob("private/a/*")} == {"2.parquet", "3.parquet"}
    assert workspace.result("a").history.run_id.unique().tolist() == [1, 2, 3]


def test_questions_go_to_the_rows_of_the_run(workspace, source):
    workspace.add("a", source, target="returned")
    workspace.refresh("a")
    source.unlink()
    result = workspace.result("a")
    assert result.intervene(1).size == len(result.rows(1)) == (orders().region == "north").sum()
    for private in ("private", "catalog.sqlite"):
        assert not stat.S_IMODE((workspace.path / private).stat().st_mode) & 0o077


def test_refreshes_of_one_analysis_take_turns(workspace, source):
    workspace.add("a", source, target="returned")
    claimed = workspace.begin_refresh("a", "manual")
    for verb in (workspace.remove, lambda name: workspace.begin_refresh(name, "manual")):
        with pytest.raises(explanet.BusyError):
            verb("a")
    assert workspace.analysis("a").status == "running"
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(explanet.Workspace(workspace.path).refresh, "a")
        first = claimed.run()
    assert (first.status, waiting.result().status) == ("refreshed", "unchanged")
    assert first.finished_at <= waiting.result().started_at


def test_a_file_of_the_user_is_never_replaced(workspace, source):
    (mine := workspace.path / "a.duckdb").write_text("mine")
    with pytest.raises(explanet.WorkspaceError, match="in the way"):
        workspace.add("a", source, target="returned")
    workspace.add("b", source, target="returned")
    mine = mine.rename(workspace.path / "b.duckdb")
    with pytest.raises(explanet.RefreshError, match="in the way"):
        workspace.refresh("b")
    workspace.remove("b")
    assert mine.read_text() == "mine"


def test_a_relative_path_means_the_same_from_any_folder(workspace, source, monkeypatch):
    monkeypatch.chdir(source.parent)
    assert workspace.add("a", source.name, target="returned").source == str(source)
    with pytest.raises(explanet.SourceError, match=r"missing\.csv"):
        workspace.add("b", "missing.csv", target="returned")
    with pytest.raises(explanet.OptionError, match="path or a database URL"):
        workspace.add("b", orders(), target="returned")
