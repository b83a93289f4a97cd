"""The command that writes the explorer."""

from pathlib import Path
from typing import Annotated

import typer

from explanet.cli.output import progress_bar
from explanet.model.wording import printable

commands = typer.Typer()


@commands.command()
def report(
    file: Annotated[Path, typer.Argument(metavar="RESULT", help="A file saved with --out.")],
    source: Annotated[
        str | None, typer.Option(help="Its rows, to plot beside a row that was asked about.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The HTML file.  [default: RESULT's name, here]")
    ] = None,
) -> None:
    """Write a saved result as one page to explore, which works offline."""
    from explanet import analysis

    out = out or Path(f"{file.stem}.html")
    check_report(out)
    with progress_bar():
        analysis.load(file, source).report(out)
    print(f"Wrote {printable(str(out))}")


def check_report(path: Path | None) -> None:
    """Refuse a place for `--report` before the work, not after it."""
    if path:
        from explanet.results.reports import check_report_replaceable

        check_report_replaceable(path)
