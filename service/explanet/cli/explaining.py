"""The commands that explain a metric."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from explanet.cli.flags import JsonFlag, OutFlag, ReportFlag, SourceArgument, with_flags
from explanet.cli.output import progress_bar, show, show_json, show_notes
from explanet.cli.reporting import check_report
from explanet.cli.rows import show_answers
from explanet.model.errors import OptionError
from explanet.model.options import (
    ColumnOptions,
    ExplainOptions,
    ListOptions,
    MetricOptions,
    RankOptions,
)

if TYPE_CHECKING:
    from explanet.results.result import Result

commands = typer.Typer()

WhyFlag = Annotated[
    list[str] | None, typer.Option(help="A SQL condition: show which drivers explain that segment.")
]
CsvFlag = Annotated[Path | None, typer.Option(help="Also write the findings to this CSV file.")]
_LISTED = 10


@commands.command()
@with_flags(ExplainOptions, ListOptions)
def explain(
    source: SourceArgument,
    subgroups_file: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A file of --subgroups, one per line."),
    ] = None,
    why: WhyFlag = None,
    as_json: JsonFlag = False,
    csv: CsvFlag = None,
    out: OutFlag = None,
    report: ReportFlag = None,
    **options: Any,
) -> None:
    """Find the segments in which a metric deviates, and which of them account for it."""
    from explanet import analysis
    from explanet.results.export import check_csv_replaceable
    from explanet.results.files import check_replaceable

    if subgroups_file:
        options["subgroups"] = [*(options["subgroups"] or ()), *_lines(subgroups_file)]
    listing = ListOptions.of({name: options.pop(name) for name in ListOptions.model_fields})
    if out:
        check_replaceable(out)
    check_report(report)
    if csv:
        check_csv_replaceable(csv)
    with progress_bar():
        result = analysis.explain(source, **options)
        if out:
            result.save(out)
        if report:
            result.report(report)
    show_result(result, listing, why or [], as_json, csv)


@commands.command(name="show")
@with_flags(RankOptions, ListOptions)
def show_saved(
    file: Annotated[Path, typer.Argument(metavar="RESULT", help="A file saved with --out.")],
    why: WhyFlag = None,
    as_json: JsonFlag = False,
    csv: CsvFlag = None,
    source: Annotated[
        str | None, typer.Option(help="Its rows, for --why and the gap and greedy methods.")
    ] = None,
    graphml: Annotated[Path | None, typer.Option(help="Write the network as GraphML.")] = None,
    report: ReportFlag = None,
    **options: Any,
) -> None:
    """List the findings of a saved result, ranked anew if asked."""
    from explanet import analysis

    listing = ListOptions.of({name: options.pop(name) for name in ListOptions.model_fields})
    check_report(report)
    with progress_bar():
        result = analysis.load(file, source)
        if any(value is not None for value in options.values()):
            result.rerank(**options)
        if graphml:
            result.to_graphml(graphml)
        if report:
            result.report(report)
    show_result(result, listing, why or [], as_json, csv)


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
    from explanet.report.text import intervention_view

    with progress_bar():
        answer = analysis.intervene(source, subgroup=subgroup, by=by, **options)
    if as_json:
        show_json(asdict(answer))
    elif sql:
        print(answer.sql)
    else:
        show(intervention_view(answer))
    show_notes(answer.notes)


@commands.command()
@with_flags(ColumnOptions)
def inspect(source: SourceArgument, as_json: JsonFlag = False, **options: Any) -> None:
    """Show each column's type and role, and why it has that role."""
    from explanet import analysis
    from explanet.report.grids import grid

    with progress_bar():
        columns = analysis.inspect(source, **options)
    if as_json:
        show_json({"columns": columns.to_dict("records"), "notes": columns.attrs["notes"]})
    else:
        shown = columns[["column", "type", "role", "reason", "missing"]].astype(str)
        show(grid(list(shown.columns[:-1]), ["missing"], shown.to_numpy().tolist()))
    show_notes(columns.attrs["notes"])


def show_result(
    result: "Result", listing: ListOptions, why: list[str], as_json: bool, csv: Path | None
) -> None:
    from explanet.report.text import explainers_view, findings_view
    from explanet.results.export import write_csv

    if result.run["kind"] != "explain":
        answers = result.arrow("FROM outlying_aspects") or result.arrow("FROM contrast_subspaces")
        show_answers(answers, None, result.notes, as_json)
        return
    top = listing.top or (None if listing.method == "drivers" else _LISTED)
    found = result.findings_arrow(listing.method, top)
    if csv:
        write_csv(found, csv)
    explainers = {each: result.explainers_arrow(each) for each in why}
    if as_json:
        answer = {name: result.run[name] for name in ("target", "rows", "mean")}
        answer |= {"findings": found.to_pylist(), "notes": result.notes}
        if why:
            answer["why"] = {each: rows.to_pylist() for each, rows in explainers.items()}
        show_json(answer)
    else:
        show(findings_view(result, listing.method, found))
        for each, rows in explainers.items():
            show(explainers_view(result, result.intervene(each), rows))
    show_notes(result.notes)


def _lines(file: Path) -> list[str]:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except UnicodeError:
        raise OptionError(f"{file} is not UTF-8. Save it in that encoding.") from None
    return [line for line in text.splitlines() if line.strip()]
