"""Start each refresh when it is due or asked for, a few at a time.

The times live in the catalog and not in APScheduler. So a check that fell into downtime is still
due afterwards, and what the CLI adds or removes takes effect within a second.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from time import monotonic

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.schedulers.background import BackgroundScheduler

from explanet.model.errors import BusyError, ExplanetError, NotFoundError
from explanet.model.records import Job, Trigger
from explanet.server.monitoring import Metrics, log
from explanet.workspace.refreshing import Refresh
from explanet.workspace.workspace import Workspace

_TICK_SECONDS = 0.5
_STALLED_SECONDS = 90
_SHUT_DOWN = "The server was shut down."


class Scheduler:
    def __init__(self, workspace: Workspace, metrics: Metrics, at_once: int) -> None:
        self._workspace, self._metrics, self._at_once = workspace, metrics, at_once
        self._claimed: set[Refresh] = set()
        self._changed = threading.Condition()
        self._is_stopping, self._ticked_at = False, monotonic()
        self._scheduler = BackgroundScheduler(
            executors={"default": ThreadPoolExecutor(1), "refreshes": ThreadPoolExecutor(at_once)},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
            timezone=UTC,
        )

    @property
    def is_alive(self) -> bool:
        return monotonic() - self._ticked_at < _STALLED_SECONDS

    def start(self) -> None:
        self._scheduler.add_job(
            self._start_what_is_due,
            "interval",
            seconds=_TICK_SECONDS,
            next_run_time=datetime.now(UTC),
        )
        self._scheduler.start()

    def stop(self) -> None:
        """Running refreshes are abandoned, and are due again at the next start."""
        with self._changed:
            self._is_stopping = True
            for refresh in self._claimed:
                refresh.stop(_SHUT_DOWN)
            self._changed.wait_for(lambda: not self._claimed, timeout=30)
        self._scheduler.shutdown()

    def submit(self, name: str, trigger: Trigger, force: bool = False) -> Job:
        if self._is_stopping:
            raise BusyError("The server is shutting down.")
        # This may wait for a lock or the catalog, so it comes before taking the condition.
        refresh = self._workspace.begin_refresh(name, trigger, force)
        with self._changed:
            # Once APScheduler is shutting down, `add_job` would wait for it, and it for us.
            if not self._is_stopping:
                self._claimed.add(refresh)
                self._scheduler.add_job(self._run, args=[refresh], executor="refreshes")
                return refresh.job
        refresh.stop(_SHUT_DOWN)
        return refresh.run()

    def _start_what_is_due(self) -> None:
        """Only as many as can run: one that waits would hold its lock against the CLI."""
        # An analysis is due until its refresh ends, so those under way are noted first.
        with self._changed:
            under_way = {refresh.job.analysis for refresh in self._claimed}
        with _logging_failure():
            for name in self._workspace.due():
                if name not in under_way and len(self._claimed) < self._at_once:
                    with _logging_failure(analysis=name), suppress(BusyError, NotFoundError):
                        self.submit(name, "schedule")
            self._ticked_at = monotonic()

    def _run(self, refresh: Refresh) -> None:
        began = monotonic()
        try:
            with _logging_failure(analysis=refresh.job.analysis):
                job = refresh.run()
                self._metrics.count_refresh(job, monotonic() - began)
                facts = job.model_dump(include={"analysis", "job_id", "status", "run_id", "error"})
                log("refresh", logging.ERROR if job.error else logging.INFO, **facts)
        finally:
            with self._changed:
                self._claimed.remove(refresh)
                self._changed.notify_all()


@contextmanager
def _logging_failure(**facts: str) -> Iterator[None]:
    try:
        yield
    except ExplanetError as error:
        log("scheduling failed", logging.ERROR, error=str(error), **facts)
