"""One refresh: hold the analysis's lock, watch the child process, and record what came of it."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import Any

from explanet.model.errors import ExplanetError, WorkspaceError
from explanet.model.progress import report
from explanet.model.records import Job, Trigger
from explanet.model.schedule import duration
from explanet.workspace.ledger import Ledger
from explanet.workspace.orders import News, Order

_PROGRESS_SECONDS = 0.5


class Refresh:
    """Claims the analysis at once, and does the work in `run`, which any thread may call."""

    def __init__(
        self, ledger: Ledger, name: str, trigger: Trigger, force: bool, patience: float
    ) -> None:
        self._ledger, self._force, self._versions = ledger, force, ledger.versions(name)
        self._child: subprocess.Popen[str] | None = None
        self._stopped_by: str | None = None
        self._is_at_fault = True
        self._lock = ledger.claim(name, patience)
        try:
            self.job = ledger.jobs.queue(name, trigger)
        except BaseException:
            self._lock.release()
            raise

    def run(self) -> Job:
        news: dict[str, Any] = {}
        try:
            self._supervise(news)
        except (ExplanetError, OSError) as error:
            news["error"] = str(error)
        except BaseException:
            self.stop("It was interrupted.")
            raise
        finally:
            try:
                if self._stopped_by and not news.get("is_complete"):
                    news["error"] = self._stopped_by
                self.job = self._ledger.record(self.job, News(**news), self._is_at_fault)
            finally:
                self._lock.release()
        return self.job

    def stop(self, reason: str, is_at_fault: bool = False) -> None:
        """A refresh that is not at fault is due again at once."""
        self._stopped_by, self._is_at_fault = reason, is_at_fault
        if self._child:
            self._child.kill()

    def _supervise(self, news: dict[str, Any]) -> None:
        if self._stopped_by:
            return
        order, staging = self._order(), self._versions.staging
        staging.mkdir(parents=True, exist_ok=True)
        limit = order.definition.schedule.timeout
        too_long = f"It took longer than its --timeout of {limit}."
        timer = threading.Timer(duration(limit).total_seconds(), self.stop, [too_long, True])
        with _start_worker(staging) as self._child:
            try:
                timer.start()
                if not self._stopped_by:
                    last_words = self._converse(self._child, order, news)
                    if not news.get("is_complete"):
                        news.setdefault("error", _cause_of_death(self._child.wait(), last_words))
            finally:
                timer.cancel()
                self._child.kill()

    def _order(self) -> Order:
        analyses, name = self._ledger.analyses, self.job.analysis
        row = analyses.row(name)
        return Order(
            root=self._versions.root,
            definition=analyses.definition(name),
            owner=analyses.owner(name),
            force=self._force,
            stamp=row.stamp if row.run_id and row.run_id == self._versions.latest() else None,
            published_run_id=row.published_run_id,
        )

    def _converse(self, child: subprocess.Popen[str], order: Order, news: dict[str, Any]) -> str:
        """Gather the child's news until it ends. Returns the last line that was no news."""
        assert child.stdin
        assert child.stdout
        with suppress(BrokenPipeError):
            os.write(child.stdin.fileno(), f"{order.model_dump_json()}\n".encode())
        last_words, stored_at = "", -_PROGRESS_SECONDS
        for line in filter(None, map(str.strip, child.stdout)):
            try:
                news |= (latest := dict(json.loads(line)))
            except (TypeError, ValueError):
                last_words = line
                continue
            if "step" in latest:
                report(news["step"], news["done"])
                if monotonic() - stored_at > _PROGRESS_SECONDS:
                    # Hours of work should not be lost over a note of progress.
                    with suppress(WorkspaceError):
                        self._ledger.jobs.advance(self.job, news["step"], news["done"])
                    stored_at = monotonic()
        return last_words


def _start_worker(staging: Path) -> subprocess.Popen[str]:
    """Its temporary files go to `staging`, so that a killed one leaves none behind."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "explanet.workspace.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        env=os.environ | {"TMPDIR": str(staging), "PYTHONIOENCODING": "utf-8"},
        start_new_session=True,
    )


def _cause_of_death(status: int, last_words: str) -> str:
    if status == -signal.SIGKILL:
        return "Its process was killed, perhaps for lack of memory."
    how = signal.strsignal(-status) if status < 0 else f"status {status}"
    return f"Its process ended early ({how}). {last_words:.300}".strip()
