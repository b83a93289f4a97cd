"""The work behind the routes that read results. It runs in worker processes, and returns bytes."""

from collections.abc import Callable
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from explanet.model.options import ListOptions, RankOptions
from explanet.model.requests import ExplainersRequest, InterventionRequest
from explanet.model.row_options import AspectOptions, ContrastOptions, RowOptions
from explanet.model.sql import identifier
from explanet.server.encoding import as_json, encoded
from explanet.workspace.sandbox import Limits, run_query

if TYPE_CHECKING:
    from explanet.results.result import Result

Answer = tuple[pa.Table, dict[str, Any]]
"""Rows, and facts about them."""


class Run(NamedTuple):
    workspace: Path
    name: str
    run_id: int
    file: Path
    written_at: int
    """An analysis that is removed and added again counts its runs anew."""


class Window(NamedTuple):
    offset: int
    limit: int


def user_query(files: dict[str, Path], query: str, limits: Limits, as_arrow: bool) -> bytes:
    answer = run_query(files, query, limits)
    runs = {name: int(file.stem) for name, file in files.items()}
    return encoded(answer.table, {"truncated": answer.is_truncated, "run_ids": runs}, as_arrow)


def page(run: Run, table: str, window: Window, as_arrow: bool) -> bytes:
    """Tables lie in their order; the rows of views that join them need one."""
    order = {"explanations": "ORDER BY explained_id, explainer_id"}.get(table, "")
    rows = (
        f"FROM result.{identifier(table)} {order} LIMIT {window.limit + 1} OFFSET {window.offset}"
    )
    answer = run_query({"result": run.file}, rows, Limits(rows=window.limit))
    return encoded(answer.table, _paging(run, window, answer.is_truncated), as_arrow)


def explorer(run: Run) -> bytes:
    from explanet.analysis import load
    from explanet.report.explorer import payload

    return as_json(payload(load(run.file)))


def intervention(run: Run, asked: InterventionRequest) -> bytes:
    return as_json(asdict(_result(run).intervene(asked.subgroup, asked.by)))


def answered(
    run: Run, question: Callable[["Result"], Answer], window: Window | None, as_arrow: bool
) -> bytes:
    table, facts = question(_result(run))
    if window:
        facts |= _paging(run, window, len(table) > window.offset + window.limit)
        table = table.slice(min(window.offset, len(table)), window.limit)
    return encoded(table, {"run_id": run.run_id} | facts, as_arrow)


def findings(asked: ListOptions, result: "Result") -> Answer:
    return result.findings_arrow(asked.method, asked.top), {}


def rank(asked: RankOptions, result: "Result") -> Answer:
    return _from_frame(result.rank(**asked.model_dump(exclude_unset=True)))


def seeds(asked: RankOptions, result: "Result") -> Answer:
    return _from_frame(result.seeds(**asked.model_dump(exclude_unset=True)))


def explainers(asked: ExplainersRequest, result: "Result") -> Answer:
    return result.explainers_arrow(asked.subgroup), {}


def drivers_of(asked: RowOptions, result: "Result") -> Answer:
    return result.drivers_of_arrow(asked), {}


def subspaces(
    kind: type[AspectOptions | ContrastOptions], options: dict[str, Any], result: "Result"
) -> Answer:
    answers, notes = result.ask(kind, options)
    return answers, {"notes": notes}


def _from_frame(frame: Any) -> Answer:
    return pa.Table.from_pandas(frame, preserve_index=False), {}


def _paging(run: Run, window: Window, has_more: bool) -> dict[str, Any]:
    return {"run_id": run.run_id, "next_offset": window.offset + window.limit if has_more else None}


@lru_cache(2)
def _result(run: Run) -> "Result":
    from explanet.workspace.workspace import Workspace

    return Workspace(run.workspace).result(run.name, run.run_id)
