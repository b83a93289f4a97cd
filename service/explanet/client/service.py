"""A server's workspace, with the verbs, DataFrames and errors of `Workspace`."""

import os
from collections.abc import Iterator
from contextlib import suppress
from time import sleep
from typing import TYPE_CHECKING, Any, Self

from explanet.client.transport import Transport
from explanet.model.errors import BusyError, LimitError, NotFoundError, OptionError
from explanet.model.progress import report
from explanet.model.records import UNFINISHED, Analysis, Job, is_name
from explanet.model.requests import SqlRequest
from explanet.results.frames import as_frame

if TYPE_CHECKING:
    import pandas as pd

    from explanet.results.result import Result


def connect(
    url: str = "http://localhost:8750", token: str | None = None, timeout: float = 330
) -> "Service":
    """The token may come from `EXPLANET_TOKEN`. `timeout` is the seconds to wait for an answer."""
    return Service(Transport(url, (token or os.environ.get("EXPLANET_TOKEN", "")).strip(), timeout))


class Service:
    """Each verb is documented on `Workspace`. Threads may share one `Service`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def add(
        self,
        name: str,
        source: None = None,
        *,
        source_of: str | None = None,
        aspects: bool = False,
        **options: Any,
    ) -> Analysis:
        if source is not None or source_of is None:
            raise OptionError(
                "Sources are defined on the server's host, with `explanet add`. "
                "From here, give as source_of the name of an analysis that has the source."
            )
        new = {"name": name, "source_of": source_of, "aspects": aspects, "options": options}
        return Analysis.model_validate(self._transport.json("POST", "/analyses", new))

    def remove(self, name: str) -> None:
        self._transport.json("DELETE", _path(name))

    def refresh(self, name: str, force: bool = False) -> Job:
        pauses, job = _pauses(), None
        while job is None:
            with suppress(BusyError):
                job = Job(**self._transport.json("POST", f"{_path(name)}/refresh", force=force))
            next(pauses)
        while (job := self.job(job.job_id)).status in UNFINISHED:
            report(job.step or "Waiting", job.done)
            next(pauses)
        return job.check()

    def analysis(self, name: str) -> Analysis:
        return Analysis.model_validate(self._transport.json("GET", _path(name)))

    def analyses(self) -> list[Analysis]:
        return list(map(Analysis.model_validate, self._transport.json("GET", "/analyses")))

    def job(self, job_id: int) -> Job:
        return Job.model_validate(self._transport.json("GET", f"/jobs/{int(job_id)}"))

    def jobs(self, name: str, most: int | None = None) -> list[Job]:
        found = self._transport.json("GET", f"{_path(name)}/runs", limit=most)
        return list(map(Job.model_validate, found))

    def result(self, name: str, run_id: int | None = None) -> "Result":
        from explanet.client.results import RemoteResult

        return RemoteResult(self._transport, _path(name), run_id)

    def sql(
        self, query: str, max_rows: int | None = None, timeout: float | None = None
    ) -> "pd.DataFrame":
        asked = SqlRequest.of({"query": query, "max_rows": max_rows, "timeout": timeout})
        table, facts = self._transport.table("POST", "/sql", asked.model_dump())
        if facts["truncated"] and len(table) != max_rows:
            raise LimitError(
                f"The answer has more than the server's limit of {len(table):,} rows. "
                "Ask for fewer, or query `result(name)`, which has no limit."
            )
        frame = as_frame(table)
        frame.attrs["truncated"] = facts["truncated"]
        return frame

    def runs(self, name: str) -> "pd.DataFrame":
        return Job.frame(self.jobs(name))

    def list(self) -> "pd.DataFrame":
        return Analysis.frame(self.analyses())

    def close(self) -> None:
        self._transport.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Service({self._transport.url!r})"


def _path(name: str) -> str:
    if not is_name(name):
        raise NotFoundError(f'There is no analysis "{name!s:.60}".')
    return f"/analyses/{name}"


def _pauses() -> Iterator[None]:
    """Short ones at first, since most refreshes find nothing to do."""
    seconds = 0.05
    while True:
        sleep(seconds)
        yield
        seconds = min(1.1 * seconds, 1.0)
