"""The routes that define and refresh analyses."""

from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query

from explanet.model.records import Analysis, Job
from explanet.model.requests import NewAnalysis
from explanet.server.context import Name, Shared, may_write

routes = APIRouter(tags=["analyses"])
_WRITES = [Depends(may_write)]


@routes.get("/analyses")
def list_analyses(shared: Shared) -> list[Analysis]:
    """Every analysis, and how fresh it is."""
    return shared.workspace.analyses()


@routes.post("/analyses", status_code=201, dependencies=_WRITES)
def add_analysis(shared: Shared, new: NewAnalysis) -> Analysis:
    """Define an analysis on the source of another. New sources are defined on the host."""
    return shared.workspace.add(
        new.name, source_of=new.source_of, aspects=new.aspects, **new.options
    )


@routes.get("/analyses/{name}")
def get_analysis(shared: Shared, name: Name) -> Analysis:
    """One analysis."""
    return shared.workspace.analysis(name)


@routes.delete("/analyses/{name}", status_code=204, dependencies=_WRITES)
def remove_analysis(shared: Shared, name: Name) -> None:
    """Delete an analysis with its results and history. Published tables stay."""
    shared.workspace.remove(name)


@routes.post("/analyses/{name}/refresh", status_code=202, dependencies=_WRITES)
def refresh(shared: Shared, name: Name, force: bool = False) -> Job:
    """Start a job that recomputes if data or definition changed. 409 if one is under way."""
    return shared.scheduler.submit(name, "http", force)


@routes.get("/analyses/{name}/runs")
def list_jobs(
    shared: Shared, name: Name, limit: Annotated[int | None, Query(ge=1, lt=2**31)] = None
) -> list[Job]:
    """The attempts to refresh, the latest first."""
    return shared.workspace.jobs(name, limit)


@routes.get("/jobs/{job_id}")
def get_job(shared: Shared, job_id: Annotated[int, Path(ge=0, lt=2**63)]) -> Job:
    """A job's progress, or its outcome."""
    return shared.workspace.job(job_id)
