import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest

import explanet
from explanet.model.schedule import Schedule
from explanet.server.monitoring import Metrics
from explanet.server.scheduler import Scheduler
from explanet.workspace.refreshing import Refresh
from tests.service.orders import orders
from tests.serving import children, serving, until


def times(cron, zone, start, count):
    schedule, now = Schedule(cron=cron, time_zone=zone), datetime.fromisoformat(start + "Z")
    return [f"{(now := schedule.next_check(now)):%a %d %H:%M}" for _ in range(count)]


def test_cron_is_real_cron():
    assert times("0 6 * * 1-5", "UTC", "2026-01-02T07:00", 2) == ["Mon 05 06:00", "Tue 06 06:00"]
    assert times("0 0 * * 7", "UTC", "2026-01-01T00:00", 1) == ["Sun 04 00:00"]
    assert times("0 0 6 * 5", "UTC", "2026-01-01T00:00", 2) == ["Fri 02 00:00", "Tue 06 00:00"]
    assert times("@daily", "Asia/Tokyo", "2026-01-01T00:00", 1) == ["Thu 01 15:00"]


def test_a_time_comes_once_when_the_clocks_change():
    berlin = "30 2 * * *", "Europe/Berlin"
    assert times(*berlin, "2026-10-24T12:00", 2) == ["Sun 25 00:30", "Mon 26 01:30"]
    assert times(*berlin, "2026-10-25T01:10", 1) == ["Mon 26 01:30"]
    assert times(*berlin, "2026-03-28T12:00", 2) == ["Sun 29 01:00", "Mon 30 00:30"]


@pytest.mark.parametrize(
    "given",
    [
        {"every": "5"},
        {"every": "0s"},
        {"every": "1h", "cron": "@daily"},
        {"cron": "0 0 30 2 *"},
        {"cron": ""},
        {"cron": "@daily", "time_zone": "Mars/Olympus"},
        {"cron": "@daily", "time_zone": "../x"},
    ],
)
def test_a_bad_schedule_is_refused(given):
    with pytest.raises(explanet.OptionError):
        Schedule.of(given)


def test_the_server_keeps_a_result_fresh(workspace, source):
    with serving(workspace) as server:
        workspace.add("a", source, target="returned", every="1s")
        until(lambda: "unchanged" in workspace.runs("a").status.tolist())
        assert workspace.analysis("a").run_id == 1

        draft = source.with_name("draft")
        orders(rush=2).to_parquet(draft)
        draft.replace(source)
        until(lambda: workspace.analysis("a").run_id == 2)
        assert workspace.result("a").changes.description.tolist() == ["rush = true"]

        source.rename(draft)
        until(lambda: workspace.analysis("a").error)
        draft.rename(source)
        until(lambda: not workspace.analysis("a").error)
        assert workspace.analysis("a").run_id == 2
        assert {"refreshed", "unchanged", "failed"} <= {e.get("status") for e in server.events()}


def test_failures_wait_ever_longer(workspace, source):
    workspace.add("a", source, target="returned", cron="@yearly")
    source.unlink()
    for seconds in (30, 60, 120):
        job = workspace.begin_refresh("a", "schedule").run()
        wait = workspace.analysis("a").next_check_at - job.finished_at
        assert round(wait / timedelta(seconds=10)) == seconds / 10


def test_a_refresh_cut_off_by_shutdown_is_caught_up_at_the_next_start(workspace, source):
    workspace.add("a", source, target="returned", cron="@yearly")
    with workspace.versions("a").lock("work") as held, serving(workspace) as server:
        [child] = until(lambda: children(server.process.pid))
        server.process.terminate()
        until(lambda: child not in children(server.process.pid))
        held.release()
        assert server.process.wait() == 0
    assert workspace.runs("a").error.tolist() == ["The server was shut down."]
    assert workspace.analysis("a").next_check_at <= datetime.now(UTC)
    with serving(workspace):
        until(lambda: workspace.analysis("a").run_id)
    assert workspace.analysis("a").next_check_at > datetime.now(UTC)


@pytest.fixture
def may_end(monkeypatch):
    """Refreshes do nothing, and last until this is set."""
    event = threading.Event()
    monkeypatch.setattr(Refresh, "_supervise", lambda *_: event.wait(60))
    return event


@contextmanager
def scheduling(workspace, at_once):
    scheduler = Scheduler(workspace, Metrics(), at_once)
    scheduler.start()
    try:
        yield scheduler
    finally:
        scheduler.stop()


def test_an_analysis_that_waits_its_turn_is_not_locked(workspace, source, may_end):
    for name in "abc":
        workspace.add(name, source, target="returned", cron="@yearly")
    with scheduling(workspace, 1):
        until(lambda: workspace.jobs("a"))
        time.sleep(1)
        workspace.remove("b")
        may_end.set()
        until(lambda: not workspace.due())
    assert [len(workspace.jobs(name)) for name in "ac"] == [1, 1]


def test_a_refresh_that_ends_during_a_tick_is_not_repeated(workspace, source, may_end, monkeypatch):
    workspace.add("a", source, target="returned", cron="@yearly")
    due, ticks = workspace.due, []

    def outdated():
        ticks.append(names := due())
        if len(ticks) == 2:
            may_end.set()
            until(lambda: not due())
            time.sleep(0.1)
        return names

    monkeypatch.setattr(workspace, "due", outdated)
    with scheduling(workspace, 2):
        until(lambda: len(ticks) > 2)
    assert (ticks[1], len(workspace.jobs("a"))) == (["a"], 1)


def test_a_slow_claim_holds_up_no_shutdown(workspace, source, monkeypatch):
    workspace.add("a", source, target="returned")
    begin, is_waiting, has_stopped = workspace.begin_refresh, threading.Event(), threading.Event()

    def slowly(*arguments):
        is_waiting.set()
        assert has_stopped.wait(20)
        return begin(*arguments)

    monkeypatch.setattr(workspace, "begin_refresh", slowly)
    with ThreadPoolExecutor() as threads:
        with scheduling(workspace, 1) as scheduler:
            submitted = threads.submit(scheduler.submit, "a", "http")
            is_waiting.wait()
        has_stopped.set()
        assert submitted.result().error == "The server was shut down."


def test_an_analysis_that_cannot_be_locked_stops_no_other(workspace, source, may_end):
    for name in "ab":
        workspace.add(name, source, target="returned", cron="@yearly")
    (lock := workspace.path / "locks" / "a.refresh").unlink(missing_ok=True)
    lock.mkdir()
    may_end.set()
    with scheduling(workspace, 1):
        until(lambda: workspace.due() == ["a"], 20)
    with pytest.raises(explanet.WorkspaceError, match='Cannot lock "a"'):
        workspace.refresh("a")
