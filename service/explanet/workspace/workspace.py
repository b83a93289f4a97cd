"""A folder of named analyses, and its verbs."""

import os
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from explanet.model.errors import OptionError, WorkspaceError
from explanet.model.paths import PathLike, resolved
from explanet.model.reading import ReadOptions
from explanet.model.records import Analysis, Job, Trigger
from explanet.model.requests import NewAnalysis, SqlRequest
from explanet.workspace.catalog.analyses import Analyses
from explanet.workspace.catalog.database import Database
from explanet.workspace.catalog.jobs import Jobs
from explanet.workspace.catalog.tokens import Tokens
from explanet.workspace.definition import Definition
from explanet.workspace.ledger import Ledger
from explanet.workspace.refreshing import Refresh
from explanet.workspace.versions import Versions

if TYPE_CHECKING:
    import pandas as pd

    from explanet.model.table import Table
    from explanet.results.result import Result

DEFAULT_PATH = "~/.explanet"
# Others hold an analysis's lock for a moment, to see whether its job is alive.
_MOMENT = 0.25
_QUICK_BYTES = 20_000_000


class Workspace:
    """Several processes may use one workspace at once. `explanet.connect` has the same verbs."""

    def __init__(self, path: PathLike | None = None) -> None:
        self.path = resolved(path or os.environ.get("EXPLANET_WORKSPACE") or DEFAULT_PATH)
        try:
            (self.path / "locks").mkdir(parents=True, exist_ok=True)
            (self.path / "private").mkdir(0o700, exist_ok=True)
            self._database = Database(self.path / "catalog.sqlite")
        except OSError as error:
            raise WorkspaceError(f"Cannot use {self.path}: {error.strerror}.") from None
        self._analyses, self._jobs = Analyses(self._database), Jobs(self._database)
        self._ledger = Ledger(self.path, self._analyses, self._jobs)
        self.tokens = Tokens(self._database)

    def add(
        self,
        name: str,
        source: PathLike | None = None,
        *,
        source_of: str | None = None,
        aspects: bool = False,
        publish: str | None = None,
        replace: bool = False,
        **options: Any,
    ) -> Analysis:
        """Define an analysis of a path or database URL, or of the source of another analysis.

        The options are those of `Schedule`, and of `explain` or, with `aspects`, of
        `outlying_aspects`. Nothing is computed until it is refreshed.
        """
        from explanet.sources import storable

        if (source is None) == (source_of is None):
            raise OptionError("Give either a source, or as source_of the name of an analysis.")
        if source_of is not None:
            other = self._analyses.definition(source_of)
            inherited = other.options.keys() & NewAnalysis.HOST_OPTIONS
            source, options = other.source, {key: other.options[key] for key in inherited} | options
        if not isinstance(source, str | os.PathLike):
            raise OptionError(
                "A workspace reads its source anew, so give a path or a database URL."
            )
        definition = Definition.of(
            name, storable(os.fspath(source)), aspects, publish and storable(publish), options
        )
        _try_source(definition)
        self._ledger.versions(name).check_link_is_ours()
        if definition.publish:
            from explanet.workspace.publishing import check_publishable

            check_publishable(definition.publish, name, self._analyses.owner(name))
        lock = self._ledger.claim(name, _MOMENT)
        try:
            self._analyses.store(definition, replace)
        finally:
            lock.release()
        return self.analysis(name)

    def remove(self, name: str) -> None:
        """Delete the definition, the results and their history. Published tables stay."""
        versions = self.versions(name)
        lock = self._ledger.claim(name, _MOMENT)
        try:
            versions.delete()
            self._analyses.delete(name)
        except OSError as error:
            raise WorkspaceError(f'Cannot remove "{name}": {error}') from None
        finally:
            lock.release()

    def refresh(self, name: str, force: bool = False) -> Job:
        """Recompute if the data or the definition changed, after any refresh that is running."""
        return self.begin_refresh(name, "manual", force, patience=-1).run().check()

    def analysis(self, name: str) -> Analysis:
        self._ledger.settle_abandoned()
        return self._analyses.one(name)

    def analyses(self) -> list[Analysis]:
        self._ledger.settle_abandoned()
        return list(self._analyses.all())

    def job(self, job_id: int) -> Job:
        self._ledger.settle_abandoned()
        return self._jobs.one(job_id)

    def jobs(self, name: str, most: int | None = None) -> list[Job]:
        """The attempts to refresh an analysis, the latest first."""
        return self._jobs.of(self.analysis(name).name, most)

    def result(self, name: str, run_id: int | None = None) -> "Result":
        """The latest result, or a kept earlier one. It answers from the rows of that run."""
        from explanet.results.files import read_result
        from explanet.results.result import Result

        versions = self.versions(name)
        run_id = versions.existing(run_id)
        return Result(read_result(versions.file(run_id)), partial(_rows_of_run, versions, run_id))

    def sql(
        self, query: str, max_rows: int | None = None, timeout: float | None = None
    ) -> "pd.DataFrame":
        """Read the latest results, each under its name: `FROM churn.drivers`.

        If `max_rows` cuts the answer short, `attrs["truncated"]` says so.
        """
        from explanet.results.frames import as_frame
        from explanet.workspace.sandbox import Limits, run_query

        asked = SqlRequest.of({"query": query, "max_rows": max_rows, "timeout": timeout})
        answer = run_query(self.files_for(query), query, Limits(asked.timeout, asked.max_rows))
        frame = as_frame(answer.table)
        frame.attrs["truncated"] = answer.is_truncated
        return frame

    def begin_refresh(
        self, name: str, trigger: Trigger, force: bool = False, patience: float | None = None
    ) -> Refresh:
        """A scheduled one waits for no other, whose end would leave it no longer due."""
        if patience is None:
            patience = 0 if trigger == "schedule" else _MOMENT
        return Refresh(self._ledger, self.versions(name).name, trigger, force, patience)

    def due(self) -> list[str]:
        """The analyses whose time has come, however long ago."""
        self._ledger.settle_abandoned()
        return self._analyses.due()

    def versions(self, name: str) -> Versions:
        return self._ledger.versions(self._analyses.row(name).name)

    def files_for(self, query: str) -> dict[str, Path]:
        """The latest result of each analysis that the query may name."""
        names = self._analyses.names()
        named = [name for name in names if name in query.lower()] or names
        everyone = (self._ledger.versions(name) for name in named)
        return {each.name: each.file(run) for each in everyone if (run := each.latest())}

    def runs(self, name: str) -> "pd.DataFrame":
        """`jobs` as a DataFrame."""
        return Job.frame(self.jobs(name))

    def list(self) -> "pd.DataFrame":
        """`analyses` as a DataFrame."""
        return Analysis.frame(self.analyses())

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"


def _try_source(definition: Definition) -> None:
    """Catch a misspelt file or target now, where that is quick. A database may be down today."""
    from explanet.sources import open_table
    from explanet.sources.addresses import is_database_url
    from explanet.sources.formats import find_files

    if not is_database_url(definition.source):
        _, files = find_files(definition.source)
        if "target" in definition.options and sum(f.stat().st_size for f in files) < _QUICK_BYTES:
            open_table(definition.source, definition.settings).column(definition.options["target"])


def _rows_of_run(versions: Versions, run_id: int, run: dict[str, Any]) -> "Table":
    """The run's snapshot. Large Parquet sources have none, and must not have changed since."""
    from explanet.analysis import rows_of_run
    from explanet.sources import open_table

    snapshot = versions.snapshot(versions.existing(run_id))
    if not snapshot.exists():
        return rows_of_run(run, run["source"], ReadOptions())
    return replace(open_table(snapshot, ReadOptions()), name=run["source"], notes=[])
