"""Start each refresh when it is due or asked for, a few at a time.

The times live in the catalog and not in APScheduler. So a check that fell into downtime is still
due afterwards, and what the CLI adds or removes takes effect within a second.
"""

import logging
import threading
from contextlib import suppress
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


class Scheduler:
    def __init__(self, workspace: Workspace, metrics: Metrics, at_once: int) -> None:
        self._workspace, self._metrics = workspace, metrics
        self._claimed: dict[str, Refresh] = {}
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
            for refresh in self._claimed.values():
                refresh.stop("The server was shut down.")
            self._changed.wait_for(lambda: not self._claimed, timeout=30)
        self._scheduler.shutdown()

    def submit(self, name: str, trigger: Trigger, force: bool = False) -> Job:
        with self._changed:
            if self._is_stopping:
                raise BusyError("The server is shutting down.")
            refresh = self._claimed[name] = self._workspace.begin_refresh(name, trigger, force)
            self._scheduler.add_job(self._run, args=[refresh], executor="refreshes")
            return refresh.job

    def _start_what_is_due(self) -> None:
        try:
            for name in self._workspace.due():
                with suppress(BusyError, NotFoundError):
                    self.submit(name, "schedule")
            self._ticked_at = monotonic()
        except ExplanetError as error:
            log("scheduling failed", logging.ERROR, error=str(error))

    def _run(self, refresh: Refresh) -> None:
        name, began = refresh.job.analysis, monotonic()
        try:
            job = refresh.run()
            self._metrics.count_refresh(job, monotonic() - began)
            facts = job.model_dump(include={"analysis", "job_id", "status", "run_id", "error"})
            log("refresh", logging.ERROR if job.error else logging.INFO, **facts)
        finally:
            with self._changed:
                if self._claimed.get(name) is refresh:
                    del self._claimed[name]
                self._changed.notify_all()
