"""The catalog's record of each analysis: its definition, and how fresh it is."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from explanet.model.errors import NotFoundError, OptionError, WorkspaceError, did_you_mean
from explanet.model.records import UNFINISHED, Analysis, is_name
from explanet.model.schedule import Schedule
from explanet.workspace.catalog.database import Database
from explanet.workspace.catalog.schema import analyses, jobs, workspace
from explanet.workspace.definition import Definition

_own_jobs = jobs.c.analysis == analyses.c.name
_WITH_JOBS = select(
    analyses,
    select(func.max(jobs.c.job_id)).where(_own_jobs).scalar_subquery().label("job_id"),
    analyses.c.name.in_(select(jobs.c.analysis).where(jobs.c.status.in_(UNFINISHED))).label("busy"),
).order_by(analyses.c.name)


class Analyses:
    def __init__(self, database: Database) -> None:
        self._database = database

    def store(self, definition: Definition, replace: bool) -> None:
        """A schedule is due at once, so that the first result does not wait for its time."""
        due = datetime.now(UTC) if definition.schedule.rhythm else None
        values = definition.model_dump(mode="json") | {"next_check_at": due}
        new = insert(analyses).values(values)
        anew = values | {"published_run_id": None, "stamp": None, "failures": 0}
        statement = (
            new.on_conflict_do_update(set_=anew) if replace else new.on_conflict_do_nothing()
        )
        if not self._database.write(statement.returning(analyses.c.name)):
            raise WorkspaceError(
                f'There is an analysis "{definition.name}" already. --replace changes it, and '
                "keeps its history."
            )

    def delete(self, name: str) -> None:
        self._database.write(
            delete(jobs).where(jobs.c.analysis == name),
            delete(analyses).where(analyses.c.name == name),
        )

    def owner(self, name: str) -> str:
        """What marks the tables that this analysis has published."""
        return f"{self._database.read(select(workspace))[0].identity}/{name}"

    def names(self) -> list[str]:
        return [name for (name,) in self._database.read(select(analyses.c.name).order_by("name"))]

    def due(self) -> list[str]:
        is_due = analyses.c.next_check_at <= datetime.now(UTC)
        oldest_first = select(analyses.c.name).where(is_due).order_by(analyses.c.next_check_at)
        return [name for (name,) in self._database.read(oldest_first)]

    def row(self, name: str) -> Row[*tuple[Any, ...]]:
        found = is_name(name) and self._database.read(_WITH_JOBS.where(analyses.c.name == name))
        if not found:
            known = self.names()
            hint = did_you_mean(str(name), known) if known else "`explanet add` makes one."
            raise NotFoundError(f'There is no analysis "{name!s:.60}". {hint}')
        return found[0]

    def definition(self, name: str) -> Definition:
        return stored_definition(self.row(name))

    def one(self, name: str) -> Analysis:
        return _described(self.row(name))

    def all(self) -> Sequence[Analysis]:
        return [_described(row) for row in self._database.read(_WITH_JOBS)]


def stored_definition(row: Row[*tuple[Any, ...]]) -> Definition:
    """One that was sound may no longer be, as on a machine that lacks its time zone."""
    try:
        Schedule.of(row.schedule)
    except OptionError as error:
        raise WorkspaceError(
            f'The schedule of "{row.name}" cannot be used here. {error} '
            "Define it again with `explanet add --replace`."
        ) from None
    return Definition.model_validate(row)


def _described(row: Row[*tuple[Any, ...]]) -> Analysis:
    status = "running" if row.busy else "failed" if row.error else "ok" if row.run_id else "new"
    derived = {
        "status": status,
        "target": row.options.get("target"),
        "schedule": Schedule.model_construct(**row.schedule).rhythm,
    }
    return Analysis.model_validate(row._asdict() | derived)
