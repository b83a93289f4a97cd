"""Each failure leaves the last good result, names its cause, and lets the next refresh succeed."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import duckdb
import pytest

import explanet
from explanet.workspace.catalog.jobs import Jobs
from tests.service.orders import orders
from tests.serving import children, until

KILLS = int(os.environ.get("KILLS", 6))


def command(workspace, *arguments):
    return [sys.executable, "-m", "explanet", *arguments, "--workspace", workspace.path]


def whole_run(workspace):
    """The run that a SQL user sees, once it is checked that no part of it is another's."""
    with duckdb.connect(workspace.path / "a.duckdb", read_only=True) as reader:
        [(run_id, rows)] = reader.sql(
            "SELECT max(run_id), arg_max(rows, run_id) FROM runs"
        ).fetchall()
        assert reader.sql("SELECT DISTINCT round(size / share) FROM subgroups").fetchall() == [
            (rows,)
        ]
        assert reader.sql("SELECT max(run_id) FROM history").fetchall() == [(run_id,)]
    assert len(workspace.result("a", run_id).source) == rows
    return run_id


@pytest.fixture
def refreshed(workspace, source):
    workspace.add("a", source, target="returned")
    workspace.refresh("a")
    return workspace


@pytest.mark.skipif(sys.platform != "linux", reason="It finds child processes in /proc.")
def test_kills_at_random_points(refreshed, source):
    began = time.monotonic()
    subprocess.run(command(refreshed, "refresh", "a", "--force"), check=True)
    length, rng, seen, failed = time.monotonic() - began, random.Random(0), 2, 0
    for turn in range(KILLS):
        orders(turn, rows=2001 + turn).to_parquet(source)
        with subprocess.Popen(command(refreshed, "refresh", "a")) as parent:
            [child] = until(lambda: children(parent.pid))
            # Half of the kills fall near the end, where the files change.
            time.sleep(length * rng.uniform(rng.choice([0, 0.55]), 0.85))
            for victim in rng.choice([[child], [parent.pid], [parent.pid, child]]):
                if parent.poll() is None:
                    with suppress(ProcessLookupError):
                        os.kill(victim, signal.SIGKILL)
        assert whole_run(refreshed) >= seen
        job = refreshed.jobs("a")[0]
        assert job.status == "refreshed" or "killed" in job.error
        seen, failed = whole_run(refreshed), failed + (job.status == "failed")
        assert refreshed.analysis("a").run_id == seen
        assert not refreshed.versions("a").staging.exists()
    assert failed
    print(f"{failed} of {KILLS} kills ended a refresh early.")
    refreshed.refresh("a")
    assert refreshed.result("a").run["rows"] == 2000 + KILLS


def test_a_crash_before_the_link_is_swapped_is_made_good(refreshed):
    refreshed.refresh("a", force=True)
    link = refreshed.path / "a.duckdb"
    link.unlink()
    link.symlink_to("versions/a/1.duckdb")
    assert refreshed.refresh("a").status == "unchanged"
    assert whole_run(refreshed) == 2


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=12m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("Mounting a small disk needs root on Linux.")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("room", [0, 200_000])
def test_a_full_disk(small_disk, source, room):
    workspace = explanet.Workspace(small_disk / "workspace")
    workspace.add("a", source, target="returned")
    workspace.refresh("a")
    orders(1).to_parquet(source)
    disk = os.statvfs(small_disk)
    (filler := small_disk / "filler").write_bytes(bytes(disk.f_bavail * disk.f_frsize - room))
    for _ in range(2):
        with pytest.raises(explanet.RefreshError, match="No space left"):
            workspace.refresh("a")
    assert "No space left" in workspace.runs("a").error[0]
    assert whole_run(workspace) == 1
    filler.unlink()
    assert workspace.refresh("a").run_id == whole_run(workspace) == 2


@pytest.mark.parametrize("column", ["returned", "region"])
def test_a_vanished_column(refreshed, source, column):
    orders(1).drop(columns=column).to_parquet(source)
    with pytest.raises(explanet.RefreshError, match=f'"{column}"'):
        refreshed.refresh("a")
    assert (whole_run(refreshed), column in refreshed.runs("a").error[0]) == (1, True)
    orders(1).drop(columns="rush").to_parquet(source)
    assert refreshed.refresh("a").run_id == 2
    assert refreshed.analysis("a").error is None


def test_force_accepts_that_a_column_is_gone(refreshed, source):
    orders().drop(columns="region").to_parquet(source)
    refreshed.refresh("a", force=True)
    changes = refreshed.result("a").changes
    assert changes[changes.change == "gone"].description.tolist() == ["region = 'north'"]


def test_a_refresh_that_hangs_is_stopped(workspace, tmp_path):
    duckdb.connect(file := tmp_path / "empty.duckdb").close()
    endless = "SELECT sum(range) AS y FROM range(1e15::BIGINT)"
    workspace.add("a", file, query=endless, aspects=True, timeout="1s")
    with pytest.raises(explanet.RefreshError, match="--timeout of 1s"):
        workspace.refresh("a")


def test_a_time_zone_that_this_machine_lacks(workspace, source):
    workspace.add("a", source, target="returned", cron="@daily", time_zone="Asia/Tokyo")
    with closing(sqlite3.connect(workspace.path / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE analyses SET schedule = replace(schedule, 'Asia', 'Mars')")
    with pytest.raises(explanet.RefreshError, match="Mars/Tokyo"):
        workspace.refresh("a")
    assert (workspace.list().status.tolist(), workspace.due()) == (["failed"], [])
    workspace.add("a", source, target="returned", cron="@daily", replace=True)
    assert workspace.due() == ["a"]


def test_a_catalog_that_cannot_be_written_loses_no_result(workspace, source, monkeypatch):
    def refuse(*_):
        raise explanet.WorkspaceError("database is locked")

    workspace.add("a", source, target="returned")
    for write in ("advance", "finish"):
        monkeypatch.setattr(Jobs, write, refuse)
    with pytest.raises(explanet.WorkspaceError, match="locked"):
        workspace.refresh("a")
    monkeypatch.undo()
    assert "could not record" in workspace.analysis("a").error
    assert workspace.analysis("a").run_id == whole_run(workspace) == 1
    assert workspace.refresh("a").status == "unchanged"
