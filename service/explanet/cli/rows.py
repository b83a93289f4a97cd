"""The commands that explain one row."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from explanet.cli.flags import JsonFlag, OutFlag, ReportFlag, SourceArgument, with_flags
from explanet.cli.output import progress_bar, show, show_json, show_notes
from explanet.cli.reporting import check_report
from explanet.model.errors import OptionError
from explanet.model.reading import ReadOptions
from explanet.model.row_options import AspectOptions, ContrastOptions, RowOptions

if TYPE_CHECKING:
    import pyarrow as pa

commands = typer.Typer()

ResultFlag = Annotated[
    Path | None,
    typer.Option(
        help="A saved result: its subgroup ids may be used, and the row's drivers are shown."
    ),
]


@commands.command()
@with_flags(AspectOptions)
def aspects(
    source: SourceArgument,
    result: ResultFlag = None,
    as_json: JsonFlag = False,
    out: OutFlag = None,
    report: ReportFlag = None,
    **options: Any,
) -> None:
    """In which columns is a row most unusual? With no row given, this answers for every row."""
    _ask(AspectOptions, source, result, as_json, out, report, options)


@commands.command()
@with_flags(ContrastOptions)
def contrast(
    source: SourceArgument,
    result: ResultFlag = None,
    as_json: JsonFlag = False,
    out: OutFlag = None,
    report: ReportFlag = None,
    **options: Any,
) -> None:
    """In which columns is a row most like one class, and least like the rest?"""
    _ask(ContrastOptions, source, result, as_json, out, report, options)


def _ask(
    kind: type[AspectOptions] | type[ContrastOptions],
    source: str,
    saved: Path | None,
    as_json: bool,
    out: Path | None,
    report: Path | None,
    options: dict[str, Any],
) -> None:
    from explanet import analysis
    from explanet.results.files import check_replaceable

    given = {name: value for name, value in options.items() if value is not None}
    row = RowOptions.of({name: given.get(name) for name in RowOptions.model_fields})
    ids = {
        name: int(given[name]) for name in ("among", "subgroup") if given.get(name, "").isdecimal()
    }
    if ids and not saved:
        raise OptionError("A subgroup id needs --result, the saved result that it comes from.")
    drivers = None
    if out:
        check_replaceable(out)
    check_report(report)
    with progress_bar():
        if saved:
            reading = {name: given.pop(name) for name in ReadOptions.model_fields if name in given}
            result = analysis.load(saved, source, **reading)
            answers, notes = result.ask(kind, given | ids)
            if row.names_a_row and len(row.row or ()) <= 1:
                drivers = result.drivers_of(**row.model_dump()).description.tolist()
        else:
            question = kind.of(given)
            result, answers = analysis.question_table(analysis.read(source, question), question)
            notes = result.notes
        if out:
            result.save(out)
        if report:
            result.report(report)
    show_answers(answers, drivers, notes, as_json)


def show_answers(
    answers: "pa.Table", drivers: list[str] | None, notes: list[str], as_json: bool
) -> None:
    from explanet.report.text import answers_view

    if as_json:
        show_json({"findings": answers.to_pylist(), "drivers": drivers, "notes": notes})
    else:
        show(answers_view(answers, drivers))
    show_notes(notes)
