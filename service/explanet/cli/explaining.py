"""The commands that explain a metric."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from explanet.cli.flags import JsonFlag, SourceArgument, with_flags
from explanet.cli.output import progress_bar, show, show_json, show_notes
from explanet.model.errors import OptionError
from explanet.model.options import ExplainOptions, Method, MetricOptions, RankOptions
from explanet.model.reading import ReadOptions

if TYPE_CHECKING:
    from explanet.results.result import Result

commands = typer.Typer()

MethodFlag = Annotated[Method, typer.Option(help="How to pick the subgroups to list.")]
TopFlag = Annotated[int | None, typer.Option(min=1, help="How many to list.  [default: 10]")]


@commands.command()
@with_flags(ExplainOptions)
def explain(
    source: SourceArgument,
    subgroups_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A file of --subgroups, one per line."),
    ] = None,
    method: MethodFlag = "seeds",
    top: TopFlag = None,
    as_json: JsonFlag = False,
    out: Annotated[Path | None, typer.Option(help="Save the result as this DuckDB file.")] = None,
    **options: Any,
) -> None:
    """Find the segments in which a metric deviates, and which of them account for it."""
    from explanet import analysis
    from explanet.results.files import check_replaceable

    if subgroups_file:
        options["subgroups"] = [*(options["subgroups"] or ()), *_lines(subgroups_file)]
    if method == "seeds" and options["k"] is None and (top or 0) > RankOptions().k:
        options["k"] = top
    if out:
        check_replaceable(out)
    with progress_bar():
        result = analysis.explain(source, **options)
        if out:
            result.save(out)
    show_result(result, method, top, as_json)


@commands.command(name="show")
@with_flags(RankOptions, without=ReadOptions.model_fields)
def show_saved(
    file: Annotated[Path, typer.Argument(metavar="RESULT", help="A file saved with --out.")],
    method: MethodFlag = "seeds",
    top: TopFlag = None,
    as_json: JsonFlag = False,
    graphml: Annotated[Path | None, typer.Option(help="Write the network as GraphML.")] = None,
    **options: Any,
) -> None:
    """List the findings of a saved result, ranked anew if asked. The source is not needed."""
    from explanet import analysis

    with progress_bar():
        result = analysis.load(file)
        if any(value is not None for value in options.values()):
            result.rerank(**options)
        if graphml:
            result.to_graphml(graphml)
    show_result(result, method, top, as_json)


@commands.command()
@with_flags(MetricOptions)
def intervene(
    source: SourceArgument,
    subgroup: Annotated[str, typer.Argument(metavar="SUBGROUP", help="A SQL condition.")],
    by: Annotated[str, typer.Option(help="A SQL condition: the rows to remove.")],
    sql: Annotated[bool, typer.Option("--sql", help="Print the query, not its answer.")] = False,
    as_json: JsonFlag = False,
    **options: Any,
) -> None:
    """Remove one segment's rows, and see what is left of another's deviation."""
    from explanet import analysis
    from explanet.results.text import intervention_view

    with progress_bar():
        answer = analysis.intervene(source, subgroup=subgroup, by=by, **options)
    if as_json:
        show_json(asdict(answer))
    elif sql:
        print(answer.sql)
    else:
        show(intervention_view(answer))
    show_notes(answer.notes)


def show_result(result: "Result", method: Method, top: int | None, as_json: bool) -> None:
    from explanet.results.findings import findings
    from explanet.results.text import findings_view

    top = top or 10
    if as_json:
        overall = {name: result.run[name] for name in ("target", "rows", "mean")}
        found = findings(result, method, top).to_pylist()
        show_json({**overall, "findings": found, "notes": result.notes})
    else:
        show(findings_view(result, method, top))
    show_notes(result.notes)


def _lines(file: Path) -> list[str]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise OptionError(f"{file} is not UTF-8. Save it in that encoding.") from None
    return [line for line in text.splitlines() if line.strip()]
