"""The commands that keep analyses in a workspace."""

import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from explanet.cli.flags import JsonFlag, SourceArgument, with_flags
from explanet.cli.output import progress_bar, show_error, show_json, show_records
from explanet.model.errors import OptionError, RefreshError, ResultError, first_line
from explanet.model.options import ExplainOptions
from explanet.model.row_options import AspectOptions
from explanet.model.schedule import Schedule

if TYPE_CHECKING:
    import pyarrow as pa

    from explanet.workspace.workspace import Workspace

commands = typer.Typer()
_ROWS_SHOWN = 1_000

NameArgument = Annotated[str, typer.Argument(metavar="NAME", help="The analysis.")]
WorkspaceFlag = Annotated[
    Path | None,
    typer.Option(help="The workspace's folder, if not EXPLANET_WORKSPACE or ~/.explanet."),
]


def opened(path: Path | None) -> "Workspace":
    from explanet.workspace.workspace import Workspace

    return Workspace(path)


@commands.command()
@with_flags(Schedule, AspectOptions, ExplainOptions, without=("row", "values"))
def add(
    name: NameArgument,
    source: SourceArgument,
    target: Annotated[str | None, typer.Option(help="The column whose mean is explained.")] = None,
    aspects: Annotated[
        bool, typer.Option("--aspects", help="Find every row's outlying aspects instead.")
    ] = False,
    publish: Annotated[
        str | None, typer.Option(help="A database URL: keep the tables there too.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Redefine the analysis, and keep its history.")
    ] = False,
    workspace: WorkspaceFlag = None,
    **options: Any,
) -> None:
    """Define an analysis that can be refreshed, by hand or on a schedule."""
    home = opened(workspace)
    added = home.add(
        name, source, target=target, aspects=aspects, publish=publish, replace=replace, **options
    )
    print(f"Added {name}. `explanet refresh {name}` writes {home.versions(name).link}.")
    if added.schedule:
        print(f"`explanet serve` does so at once, and then on the schedule: {added.schedule}.")


@commands.command()
def refresh(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="One, or else all.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Even if nothing changed.")] = False,
    as_json: JsonFlag = False,
    workspace: WorkspaceFlag = None,
) -> None:
    """Recompute the analyses whose data or definition changed."""
    home, jobs = opened(workspace), []
    for each in [name] if name else [analysis.name for analysis in home.analyses()]:
        with progress_bar():
            jobs.append(job := home.begin_refresh(each, "manual", force, patience=-1).run())
        try:
            job.check()
        except RefreshError as error:
            show_error(str(error))
        else:
            print(f"{each}: {job.status}, run {job.run_id}", file=sys.stderr if as_json else None)
    if as_json:
        show_json([job.model_dump(mode="json") for job in jobs])
    raise typer.Exit(any(job.error for job in jobs))


@commands.command(name="list")
def list_analyses(as_json: JsonFlag = False, workspace: WorkspaceFlag = None) -> None:
    """Show each analysis, and how fresh it is."""
    shown = "name", "target", "schedule", "status", "run_id", "checked_at", "next_check_at", "error"
    show_records([each.model_dump() for each in opened(workspace).analyses()], shown, as_json)


@commands.command()
def runs(
    name: NameArgument,
    top: Annotated[int, typer.Option(min=1, max=2**31, help="The most to list.")] = 20,
    as_json: JsonFlag = False,
    workspace: WorkspaceFlag = None,
) -> None:
    """Show the attempts to refresh an analysis, and why any failed."""
    shown = "job_id", "started_at", "finished_at", "trigger", "status", "run_id", "error"
    show_records([each.model_dump() for each in opened(workspace).jobs(name, top)], shown, as_json)


@commands.command()
def history(name: NameArgument, as_json: JsonFlag = False, workspace: WorkspaceFlag = None) -> None:
    """Show the drivers of every run."""
    shown = "run_id", "finished_at", "series_id", "description", "size", "mean", "effect"
    show_records(_stored(workspace, name, "history"), shown, as_json)


@commands.command()
def changes(name: NameArgument, as_json: JsonFlag = False, workspace: WorkspaceFlag = None) -> None:
    """Show the drivers that became new, gone, stronger or weaker."""
    shown = "run_id", "finished_at", "change", "description", "previous_effect", "effect"
    show_records(_stored(workspace, name, "changes"), shown, as_json)


@commands.command()
def remove(
    name: NameArgument,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    workspace: WorkspaceFlag = None,
) -> None:
    """Delete an analysis with its results and history. Published tables stay."""
    home = opened(workspace)
    if home.analysis(name).run_id and sys.stdin.isatty() and not yes:
        typer.confirm(f"Delete {name} with its history?", abort=True)
    home.remove(name)
    print(f"Removed {name}.")


@commands.command()
def sql(
    query: Annotated[str, typer.Argument(metavar="QUERY", help="Such as 'FROM churn.drivers'.")],
    as_json: JsonFlag = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    workspace: WorkspaceFlag = None,
) -> None:
    """Read the latest results in SQL, each under its analysis's name."""
    from explanet.results.export import csv_text
    from explanet.workspace.sandbox import Limits, run_query

    if as_json and as_csv:
        raise OptionError("Give --json or --csv, not both.")
    limits = Limits(rows=None if as_json or as_csv else _ROWS_SHOWN)
    table, has_more = run_query(opened(workspace).files_for(query), query, limits)
    if as_csv:
        sys.stdout.write(csv_text(table))
    else:
        names = _distinct(table.column_names)
        show_records(_records(table.rename_columns(names)), names, as_json)
    if has_more:
        print(f"These are the first {len(table):,} rows. --csv gives all.", file=sys.stderr)


def _distinct(names: list[str]) -> list[str]:
    """A record holds each name once.

    >>> _distinct(["a", "a", "a_1"])
    ['a', 'a_2', 'a_1']
    """
    chosen: list[str] = []
    for name in names:
        others = (f"{name}_{number}" for number in count(1))
        free = (other for other in others if other not in names and other not in chosen)
        chosen.append(next(free) if name in chosen else name)
    return chosen


def _records(table: "pa.Table") -> list[dict[str, Any]]:
    try:
        return list(table.to_pylist())
    except (OverflowError, ValueError) as error:
        raise ResultError(
            f"A value cannot be shown ({first_line(error)}). Cast it to VARCHAR."
        ) from None


def _stored(workspace: Path | None, name: str, table: str) -> list[dict[str, Any]]:
    from explanet.results.files import read_tables

    versions = opened(workspace).versions(name)
    return list(read_tables(versions.file(versions.existing()), table)[table].to_pylist())
