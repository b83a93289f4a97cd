"""The log of refreshes, and what each leaves behind in its analysis's record."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ColumnElement, Delete, delete, insert, select, update

from explanet.model.errors import NotFoundError
from explanet.model.records import UNFINISHED, Job, JobStatus, Trigger
from explanet.workspace.catalog.database import Database
from explanet.workspace.catalog.schema import analyses, jobs

# A check every few seconds would otherwise bury the jobs that matter, and grow without end.
_KEPT: dict[JobStatus, int] = {"unchanged": 100, "failed": 1_000}


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def queue(self, name: str, trigger: Trigger) -> Job:
        new = insert(jobs).values(
            analysis=name, status="queued", trigger=trigger, started_at=datetime.now(UTC)
        )
        return Job.model_validate(self._database.write(new.returning(jobs))[0])

    def advance(self, job: Job, step: str, done: float | None) -> None:
        own = update(jobs).where(jobs.c.job_id == job.job_id)
        self._database.write(own.values(status="running", step=step, done=done))

    def finish(self, job: Job, status: JobStatus, state: dict[str, Any]) -> Job:
        """End the job, and in the same transaction store `state` with its analysis."""
        ended = update(jobs).where(jobs.c.job_id == job.job_id).returning(jobs)
        outcome = {"status": status, "error": state["error"], "run_id": state["run_id"]}
        [row] = self._database.write(
            ended.values(**outcome, finished_at=datetime.now(UTC), step=None, done=None),
            update(analyses).where(analyses.c.name == job.analysis).values(state),
            *(_surplus(job.analysis, kind, most) for kind, most in _KEPT.items()),
        )
        self._database.refill_reserve()
        return Job.model_validate(row)

    def one(self, job_id: int) -> Job:
        if not (found := self._where(jobs.c.job_id == job_id)):
            raise NotFoundError(f"There is no job {job_id}.")
        return found[0]

    def of(self, name: str, most: int | None = None) -> list[Job]:
        return self._where(jobs.c.analysis == name, most)

    def unfinished(self) -> list[Job]:
        return self._where(jobs.c.status.in_(UNFINISHED))

    def _where(self, condition: ColumnElement[bool], most: int | None = None) -> list[Job]:
        latest_first = select(jobs).where(condition).order_by(jobs.c.job_id.desc()).limit(most)
        return [Job.model_validate(row) for row in self._database.read(latest_first)]


def _surplus(name: str, status: JobStatus, most: int) -> Delete:
    alike = select(jobs.c.job_id).where(jobs.c.analysis == name, jobs.c.status == status)
    return delete(jobs).where(jobs.c.job_id.in_(alike.order_by(jobs.c.job_id.desc()).offset(most)))
