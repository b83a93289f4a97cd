"""What the routes share, and the parameters that many of them take."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from pydantic import BaseModel, Field

from explanet.model.errors import AccessError, NotFoundError
from explanet.model.records import NAME_PATTERN
from explanet.model.requests import ARROW
from explanet.model.serving import ServeOptions
from explanet.model.table import machine_memory
from explanet.server.monitoring import Metrics
from explanet.server.scheduler import Scheduler
from explanet.server.tasks import Run, Window
from explanet.server.workers import Workers
from explanet.workspace.workspace import Workspace

_REMEMBERED_BYTES = 32 << 20
_PAGE_SECONDS = 120


@dataclass
class Context:
    workspace: Workspace
    options: ServeOptions
    metrics: Metrics = field(default_factory=Metrics)

    def __post_init__(self) -> None:
        self.scheduler = Scheduler(self.workspace, self.metrics, self.options.refreshes)
        # Each kind has its own places, so that slow questions hold up no page.
        self.queries = Workers(4, 2 * self.options.sql_memory_bytes + (256 << 20))
        self.questions = Workers(2, machine_memory() // 2)
        self._pages = Workers(2, machine_memory() // 2)
        self._remembered: OrderedDict[Hashable, bytes] = OrderedDict()

    @contextmanager
    def with_workers(self) -> Iterator[None]:
        with self.queries.running(), self.questions.running(), self._pages.running():
            yield

    async def remembered(self, task: Callable[..., bytes], *arguments: Hashable) -> bytes:
        """A run never changes, so neither does what is read from it."""
        key = (task, *arguments)
        if (body := self._remembered.pop(key, None)) is None:
            body = await self._pages.run(partial(task, *arguments), _PAGE_SECONDS)
        self._remembered[key] = body
        while sum(map(len, self._remembered.values())) > _REMEMBERED_BYTES or (
            len(self._remembered) > 200
        ):
            self._remembered.popitem(last=False)
        return body


class Problem(BaseModel):
    error: str = Field(description="The name of the exception that the Python client raises.")
    message: str


class Rows(BaseModel):
    """With `Accept: application/vnd.apache.arrow.stream`, the same comes as Arrow."""

    columns: list[str]
    rows: list[list[Any]]
    run_id: int | None = Field(default=None, description="Pass it on to page through one run.")
    next_offset: int | None = Field(default=None, description="Null on the last page.")
    notes: list[str] = []
    truncated: bool = Field(default=False, description="Whether the row limit cut a query short.")
    run_ids: dict[str, int] = Field(default={}, description="The runs that a query could read.")


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


Shared = Annotated[Context, Depends(_context)]
Name = Annotated[str, Path(json_schema_extra={"pattern": NAME_PATTERN})]


def _run(
    shared: Shared,
    name: Name,
    run_id: Annotated[int | None, Query(description="A kept run, if not the latest.")] = None,
) -> Run:
    versions = shared.workspace.versions(name)
    run_id = versions.existing(run_id)
    try:
        written_at = versions.file(run_id).stat().st_mtime_ns
    except FileNotFoundError:
        raise NotFoundError(f'Run {run_id} of "{name}" is no longer kept.') from None
    return Run(shared.workspace.path, name, run_id, versions.file(run_id), written_at)


async def _window(
    offset: Annotated[int, Query(ge=0, lt=2**40)] = 0,
    limit: Annotated[int, Query(ge=1, le=100_000)] = 100,
) -> Window:
    return Window(offset, limit)


async def _wants_arrow(request: Request) -> bool:
    return ARROW in request.headers.get("accept", "")


async def may_write(request: Request) -> None:
    if request.state.granted != "write":
        raise AccessError("This token may only read. Use one that was made with --scope write.")


AskedRun = Annotated[Run, Depends(_run)]
AskedWindow = Annotated[Window, Depends(_window)]
WantsArrow = Annotated[bool, Depends(_wants_arrow)]
