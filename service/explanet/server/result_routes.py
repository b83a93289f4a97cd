"""The routes that read results and ask questions of them."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from anyio import to_thread
from fastapi import APIRouter, Query, Response
from fastapi.responses import FileResponse

from explanet.model.options import ListOptions, Method, RankOptions, Teleport
from explanet.model.requests import (
    ARROW,
    AspectsRequest,
    ContrastRequest,
    ExplainersRequest,
    InterventionRequest,
    SqlRequest,
)
from explanet.model.row_options import AspectOptions, ContrastOptions, RowOptions
from explanet.server import tasks
from explanet.server.context import AskedRun, AskedWindow, Context, Rows, Shared, WantsArrow
from explanet.workspace.sandbox import Limits

routes = APIRouter(tags=["results"])

ResultTable = Literal[
    "drivers", "subgroups", "conditions", "aliases", "look_alikes", "explanations", "edges",
    "history", "changes", "runs", "outlying_aspects", "contrast_subspaces",
]  # fmt: skip
Count = Annotated[int | None, Query(lt=2**31)]

_ROWS: dict[str, Any] = {"responses": {200: {"model": Rows, "content": {ARROW: {}}}}}
_MOST_ANSWER_BYTES = 128 << 20


@routes.get("/analyses/{name}/results/{table}", **_ROWS)
async def read_table(
    shared: Shared, run: AskedRun, table: ResultTable, window: AskedWindow, as_arrow: WantsArrow
) -> Response:
    """A page of one of the result's tables."""
    return _reply(await shared.remembered(tasks.page, run, table, window, as_arrow), as_arrow)


@routes.get("/analyses/{name}/file", response_class=FileResponse)
async def download(run: AskedRun) -> FileResponse:
    """The whole result, as a DuckDB file."""
    return FileResponse(
        run.file, media_type="application/octet-stream", filename=f"{run.name}.duckdb"
    )


@routes.get("/analyses/{name}/explorer")
async def explorer(shared: Shared, run: AskedRun) -> Response:
    """What the explorer page shows. Its shape may change with the page."""
    return _reply(await shared.remembered(tasks.explorer, run))


@routes.get("/analyses/{name}/findings", **_ROWS)
async def findings(
    shared: Shared,
    run: AskedRun,
    as_arrow: WantsArrow,
    method: Method = "drivers",
    top: Count = None,
) -> Response:
    """The best subgroups by one of the methods."""
    asked = ListOptions.of({"method": method, "top": top})
    return await _answer(shared, run, partial(tasks.findings, asked), as_arrow)


@routes.get("/analyses/{name}/rank", **_ROWS)
async def rank(
    shared: Shared,
    run: AskedRun,
    window: AskedWindow,
    as_arrow: WantsArrow,
    alpha: float | None = None,
    teleport: Teleport | None = None,
) -> Response:
    """A page of the subgroups by falling PageRank, computed anew."""
    asked = RankOptions.of({"alpha": alpha, "teleport": teleport})
    return await _answer(shared, run, partial(tasks.rank, asked), as_arrow, window)


@routes.get("/analyses/{name}/seeds", **_ROWS)
async def seeds(
    shared: Shared, run: AskedRun, as_arrow: WantsArrow, k: Count = None, seed: int | None = None
) -> Response:
    """The `k` subgroups that between them explain the most others."""
    asked = RankOptions.of({"k": k, "seed": seed})
    return await _answer(shared, run, partial(tasks.seeds, asked), as_arrow)


@routes.post("/analyses/{name}/interventions")
async def intervene(shared: Shared, run: AskedRun, asked: InterventionRequest) -> Response:
    """What removing the rows of `by` does to `subgroup`, on the rows of that run."""
    task = partial(tasks.intervention, run, asked)
    return _reply(await shared.questions.run(task, shared.options.question_seconds))


@routes.post("/analyses/{name}/explainers", **_ROWS)
async def explainers(
    shared: Shared, run: AskedRun, asked: ExplainersRequest, as_arrow: WantsArrow
) -> Response:
    """What is left of a subgroup's deviation with each driver held fixed."""
    return await _answer(shared, run, partial(tasks.explainers, asked), as_arrow)


@routes.post("/analyses/{name}/drivers-of", **_ROWS)
async def drivers_of(
    shared: Shared, run: AskedRun, asked: RowOptions, as_arrow: WantsArrow
) -> Response:
    """The drivers that cover one row."""
    return await _answer(shared, run, partial(tasks.drivers_of, asked), as_arrow)


@routes.post("/analyses/{name}/aspects", **_ROWS)
async def outlying_aspects(
    shared: Shared, run: AskedRun, asked: AspectsRequest, as_arrow: WantsArrow
) -> Response:
    """The sets of columns in which a row is most unusual."""
    question = partial(tasks.subspaces, AspectOptions, asked.model_dump(exclude_unset=True))
    return await _answer(shared, run, question, as_arrow)


@routes.post("/analyses/{name}/contrast", **_ROWS)
async def contrast_subspaces(
    shared: Shared, run: AskedRun, asked: ContrastRequest, as_arrow: WantsArrow
) -> Response:
    """The sets of columns in which a row is most like one class and least like the rest."""
    question = partial(tasks.subspaces, ContrastOptions, asked.model_dump(exclude_unset=True))
    return await _answer(shared, run, question, as_arrow)


@routes.post("/sql", **_ROWS)
async def sql(shared: Shared, asked: SqlRequest, as_arrow: WantsArrow) -> Response:
    """Read the latest results, each under its name, within limits on time, memory and rows."""
    options = shared.options
    seconds = min(options.sql_seconds, asked.timeout or options.sql_seconds)
    rows = options.sql_rows if asked.max_rows is None else min(options.sql_rows, asked.max_rows)
    limits = Limits(seconds, rows, options.sql_memory_bytes, _MOST_ANSWER_BYTES)
    files = await to_thread.run_sync(shared.workspace.files_for, asked.query)
    task = partial(tasks.user_query, files, asked.query, limits, as_arrow)
    return _reply(await shared.queries.run(task, seconds), as_arrow)


async def _answer(
    shared: Context,
    run: tasks.Run,
    question: Callable[..., tasks.Answer],
    as_arrow: bool,
    window: tasks.Window | None = None,
) -> Response:
    task = partial(tasks.answered, run, question, window, as_arrow)
    return _reply(await shared.questions.run(task, shared.options.question_seconds), as_arrow)


def _reply(body: bytes, as_arrow: bool = False) -> Response:
    return Response(body, media_type=ARROW if as_arrow else "application/json")
