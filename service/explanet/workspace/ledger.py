"""Keep the catalog in line with the files, which are the truth about results."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from explanet.model.errors import BusyError, ExplanetError, WorkspaceError
from explanet.model.records import Job, JobStatus
from explanet.workspace.catalog.analyses import Analyses, stored_definition
from explanet.workspace.catalog.jobs import Jobs
from explanet.workspace.orders import News
from explanet.workspace.versions import Versions

_ABANDONED = "The process that ran it was killed, or could not record the outcome."


class Ledger:
    def __init__(self, root: Path, analyses: Analyses, jobs: Jobs) -> None:
        self._root, self.analyses, self.jobs = root, analyses, jobs

    def versions(self, name: str) -> Versions:
        return Versions(self._root, name)

    def claim(self, name: str, patience: float) -> FileLock:
        """The analysis's lock, waited for so many seconds. Its unfinished jobs are then dead."""
        lock = self.versions(name).lock("refresh")
        try:
            lock.acquire(patience)
        except Timeout:
            raise BusyError(f'"{name}" is being refreshed.') from None
        except OSError as error:
            raise WorkspaceError(f'Cannot lock "{name}": {error.strerror}.') from None
        try:
            for job in self.jobs.unfinished():
                if job.analysis == name:
                    self.record(job, News(error=_ABANDONED), is_at_fault=True)
        except BaseException:
            lock.release()
            raise
        return lock

    def settle_abandoned(self) -> None:
        for name in {job.analysis for job in self.jobs.unfinished()}:
            with suppress(BusyError):
                self.claim(name, 0).release()

    def record(self, job: Job, news: News, is_at_fault: bool) -> Job:
        versions, now = self.versions(job.analysis), datetime.now(UTC)
        row, error = self.analyses.row(job.analysis), news.error
        try:
            with versions.lock("work"):
                versions.clear_staging()
                versions.relink()
        except (ExplanetError, OSError) as obstacle:
            error = error or str(obstacle)
        run_id = versions.latest()
        failures = row.failures + is_at_fault if error else 0
        try:
            due = stored_definition(row).schedule.next_check(now, failures)
        except WorkspaceError as obstacle:
            # The job must still end, or nobody could replace or remove the analysis.
            due, error = None, str(obstacle)
        state = {"run_id": run_id, "error": error, "failures": failures}
        state["next_check_at"] = now if due and not is_at_fault else due
        if run_id != row.run_id:
            state |= {"refreshed_at": now, "stamp": None}
        if not error:
            state["checked_at"] = now
        state |= news.model_dump(include={"stamp", "published_run_id"}, exclude_unset=True)
        status: JobStatus = "refreshed" if run_id != row.run_id else "unchanged"
        return self.jobs.finish(job, "failed" if error else status, state)
