"""A result in words and tables, for a terminal."""

from collections.abc import Callable
from functools import partial
from io import StringIO
from shutil import get_terminal_size
from typing import Any

from rich import box
from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from explanet.model.options import Method
from explanet.model.wording import number, percent, printable
from explanet.network.intervention import Intervention
from explanet.results.findings import findings
from explanet.results.reader import Reader

_SCORES = {"seeds": "marginal_spread", "pagerank": "pagerank", "wracc": "wracc", "nracc": "nracc"}


def plain(text: str, style: str = "") -> Text:
    """Text in which neither markup nor escape codes mean anything."""
    return Text(printable(text), style)


def summary(result: Reader) -> str:
    notes = [plain(f"Note: {note}") for note in result.run["notes"] or ()]
    buffer = StringIO()
    console = Console(
        file=buffer,
        width=get_terminal_size((110, 0)).columns,
        force_jupyter=False,
        color_system=None,
    )
    console.print(Group(findings_view(result, "seeds", 10), *notes))
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def mean_format(run: dict[str, Any]) -> Callable[[float | None], str]:
    """A Boolean target's mean is a rate."""
    return (
        percent
        if run["target_sql"].startswith("CASE")
        else partial(number, resolution=run["sd"] / 50)
    )


def findings_view(result: Reader, method: Method, top: int) -> RenderableType:
    run, found = result.run, findings(result, method, top).to_pylist()
    mean = mean_format(run)
    headline = plain(f"{run['target']}: {mean(run['mean'])} over {run['rows']:,} rows", "bold")
    if not found:
        return Group(headline, plain("Nothing stands out."))
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    table.add_column("#", justify="right")
    table.add_column("subgroup", overflow="fold")
    for name in ("rows", "share", "mean", _SCORES[method].removeprefix("marginal_")):
        table.add_column(name, justify="right", no_wrap=True)
    for rank, row in enumerate(found, 1):
        figures = (
            f"{row['size']:,}",
            percent(row["share"]),
            mean(row["mean"]),
            number(row[_SCORES[method]]),
        )
        table.add_row(str(rank), plain(row["description"]), *figures)
    return Group(headline, "", table)


def intervention_view(answer: Intervention) -> RenderableType:
    gap = abs((answer.mean_before or 0) - answer.baseline_before)
    mean = percent if answer.is_rate else partial(number, resolution=gap / 50)
    table = Table("", box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in ("rows", "mean", "baseline"):
        table.add_column(name, justify="right")
    left = answer.size - answer.overlap
    table.add_row(
        "before", f"{answer.size:,}", mean(answer.mean_before), mean(answer.baseline_before)
    )
    table.add_row("after", f"{left:,}", mean(answer.mean_after), mean(answer.baseline_after))
    figures = (
        f"Explained away: {percent(answer.explained_away)}. "
        f"Explanation {number(answer.explanation)} (z = {number(answer.z)}), "
        f"influence {number(answer.influence)}."
    )
    return Group(
        plain(f"{answer.subgroup}, without the rows where {answer.by}", "bold"),
        "",
        table,
        "",
        plain(figures),
    )
