import socket
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

import explanet
from explanet.analysis import read
from explanet.discovery.drivers import sample
from explanet.model.options import SourceOptions
from explanet.model.progress import listening
from explanet.sources import cluster as cluster_module
from tests.clusters import running_scheduler
from tests.large import assert_same_result, varied_table


@pytest.fixture(scope="module")
def scheduler():
    with running_scheduler() as running:
        yield running


@pytest.fixture
def cluster(scheduler):
    scheduler.fill_to(2)
    return scheduler


def in_files(folder, table):
    """Of unequal sizes, so that some parts cut a file and others span several."""
    for number, (start, stop) in enumerate([(0, 100), (100, 100), (100, 350), (350, None)]):
        table[start:stop].to_parquet(folder / f"{number}.parquet", row_group_size=500, index=False)
    return str(folder / "*.parquet")


@pytest.mark.parametrize("count", [1, 2, 5, 100])
def test_the_parts_hold_each_row_once(tmp_path, count):
    files = in_files(tmp_path, pd.DataFrame({"id": range(3_000)}))
    parts = cluster_module.split(read(files, SourceOptions()).scan, count)
    assert len(parts) == min(count, 9)
    ids = [id_ for part in parts for (id_,) in duckdb.sql(part).fetchall()]
    assert sorted(ids) == list(range(3_000))


@pytest.mark.parametrize("target", ["real", "boolean"])
def test_a_cluster_gives_the_result_of_one_machine(cluster, monkeypatch, tmp_path, target):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 3_000)
    files = in_files(tmp_path, varied_table(2, target))
    options = {"where": "shape != 'cone' OR shape IS NULL"}
    found = explanet.explain(files, "y", cluster=cluster.address, **options)
    assert_same_result(found, explanet.explain(files, "y", **options))
    pd.testing.assert_frame_equal(
        explanet.mine(files, "y", cluster=cluster.address), explanet.mine(files, "y")
    )


def test_a_killed_worker_changes_nothing(cluster, tmp_path):
    files, victim = in_files(tmp_path, varied_table(3, "real")), cluster.workers[0]

    def kill_amid_the_search(step, done):
        if step.startswith("Searching, depth 2") and done:
            victim.kill()

    with listening(kill_amid_the_search):
        found = explanet.explain(files, "y", cluster=cluster.address)
    assert victim.wait(timeout=5) == -9
    assert_same_result(found, explanet.explain(files, "y"))


def test_a_scheduled_analysis_runs_on_the_cluster(cluster, tmp_path):
    files = in_files(tmp_path, varied_table(4, "boolean"))
    workspace = explanet.Workspace(tmp_path / "workspace")
    workspace.add("orders", files, target="y", cluster=cluster.address)
    workspace.refresh("orders")
    result = workspace.result("orders")
    assert result.options.cluster == cluster.address
    assert_same_result(result, explanet.explain(files, "y"))


def test_a_file_that_changes_during_the_run_is_noticed(cluster, tmp_path):
    files = in_files(tmp_path, varied_table(5, "real"))

    def damage_a_file(step, done):
        if step == "Reading the target":
            pq.write_table(pq.read_table(tmp_path / "0.parquet")[:1], tmp_path / "3.parquet")

    with listening(damage_a_file), pytest.raises(explanet.SourceError, match="has changed"):
        explanet.explain(files, "y", cluster=cluster.address)


def test_only_parquet_can_be_shared_out():
    with pytest.raises(explanet.SourceError, match="read Parquet files"):
        explanet.explain(varied_table(0, "real", 50), "y", cluster="tcp://127.0.0.1:1")


def test_a_scheduler_that_is_gone_or_has_no_worker_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 3)
    files = in_files(tmp_path, varied_table(0, "real", 500))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(explanet.SourceError, match="Cannot reach the cluster"):
            explanet.explain(files, "y", cluster=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    with running_scheduler() as idle, pytest.raises(explanet.SourceError, match="has no worker"):
        explanet.explain(files, "y", cluster=idle.address)


def test_a_cluster_without_explanet_is_named(tmp_path):
    files = in_files(tmp_path, varied_table(0, "real", 500))
    with running_scheduler() as bare:
        Path(bare.folder, "explanet.py").write_text("raise ModuleNotFoundError('explanet')")
        bare.fill_to(1)
        with pytest.raises(explanet.SourceError, match="Install explanet"):
            explanet.explain(files, "y", cluster=bare.address)


def test_a_scheduler_that_dies_ends_the_run(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster_module, "PATIENCE_SECONDS", 6)
    files = in_files(tmp_path, varied_table(0, "real", 500))
    with running_scheduler() as doomed:
        doomed.fill_to(1)
        with (
            listening(lambda step, done: step == "Profiling columns" and doomed.scheduler.kill()),
            pytest.raises(explanet.SourceError, match="Lost the cluster"),
        ):
            explanet.explain(files, "y", cluster=doomed.address)
