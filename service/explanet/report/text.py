"""A result in words and tables, for a terminal."""

from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import groupby
from operator import itemgetter
from shutil import get_terminal_size

import pyarrow as pa
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from explanet.model.options import Method
from explanet.model.sql import query
from explanet.model.wording import number, percent
from explanet.network.intervention import Intervention
from explanet.report.grids import grid, plain
from explanet.report.phrases import Phrases, Row, answer_figures, answer_title, row_name
from explanet.report.reader import Reader

_SCORES = {"seeds": "marginal_spread", "greedy-wracc": "wracc"}
_LOOK_ALIKES_SHOWN = 2
_ALIASES_SHOWN = 2
_ROWS_SHOWN = 10


def summary(result: Reader) -> str:
    view = result_view(result)
    notes = [plain(f"Note: {note}") for note in result.run["notes"] or ()]
    buffer, width = StringIO(), get_terminal_size((100, 0)).columns
    Console(file=buffer, width=width, force_jupyter=False, color_system=None).print(
        Group(view, *notes)
    )
    return "\n".join(line.rstrip() for line in buffer.getvalue().splitlines())


def result_view(result: Reader) -> RenderableType:
    if result.run["kind"] == "explain":
        return findings_view(result, "drivers", result.arrow("FROM drivers"))
    is_aspects = result.run["kind"] == "outlying_aspects"
    return answers_view(
        result.arrow("FROM outlying_aspects" if is_aspects else "FROM contrast_subspaces")
    )


def answers_view(answers: pa.Table, drivers: Sequence[str] | None = None) -> RenderableType:
    """Each row's answers; or, of many rows, the most unusual ones."""
    by_row = {row: list(own) for row, own in groupby(answers.to_pylist(), itemgetter("row"))}
    view: list[RenderableType] = []
    if len(by_row) > _ROWS_SHOWN and "z" in answers.column_names:
        sparsest = itemgetter("density", "z")
        best = sorted((min(own, key=sparsest) for own in by_row.values()), key=sparsest)
        rows = [
            (row_name(each), each["description"], *answer_figures(each).values())
            for each in best[:_ROWS_SHOWN]
        ]
        label = " (approximate)" * any(each["approximate"] for each in best)
        return Group(
            plain(f"The most unusual of {len(by_row):,} rows{label}", "bold"),
            Text(),
            grid(("row", "where it is unusual"), list(answer_figures(best[0])), rows),
            Text(),
            plain("--json and --out hold the answers for all of them."),
        )
    for own in by_row.values():
        shown = sorted(own, key=lambda each: each.get("z", each["place"]))[:_ROWS_SHOWN]
        rows = [(each["description"], *answer_figures(each).values()) for each in shown]
        view += [plain(answer_title(own[0]), "bold"), Text()]
        view += [grid(["columns"], list(answer_figures(own[0])), rows), Text()]
        view += [plain(f"--json lists all {len(own):,}."), Text()] * (len(own) > len(shown))
    if drivers is not None:
        view += [plain(f"Covered by the driver {each}") for each in drivers] or [
            "No driver covers it."
        ]
    return Group(*view) if answers else Group(plain("No set of columns qualifies."), *view)


def findings_view(result: Reader, method: Method, found: pa.Table) -> RenderableType:
    run, words = result.run, Phrases.of(result)
    headline = plain(words.headline(run), "bold")
    if not found:
        return Group(headline, plain(words.nothing(result)))
    if method == "drivers":
        return Group(headline, *_drivers(result, found.to_pylist(), words))
    score = _SCORES.get(method, method)
    rows = [
        (
            *(str(rank), row["description"], f"{row['size']:,}", words.mean(row["mean"])),
            *(number(row[score]), _p_value(row["p_value"])),
        )
        for rank, row in enumerate(found.to_pylist(), 1)
    ]
    figures = "rows", "mean", score.removeprefix("marginal_"), "p"
    view: list[RenderableType] = [headline, Text(), grid(("#", "subgroup"), figures, rows)]
    if all(p > result.options.significance for p in found["p_value"].to_pylist()):
        view += [Text(), plain("None of these stands out from chance.")]
    return Group(*view)


def explainers_view(result: Reader, together: Intervention, explainers: pa.Table) -> RenderableType:
    words = Phrases.of(result)
    means = f"{words.mean(together.mean_before)} against {words.mean(together.baseline_before)}"
    title = plain(f"{together.subgroup}: {together.size:,} rows, {means}", "bold")
    if not together.deviates:
        return Group(Text(), title, plain(words.no_deviation(vars(together))))
    if not explainers:
        return Group(Text(), title, plain("There is no driver to explain it."))
    removals: list[Row] = [
        vars(together) | {"driver": "nothing", "gap_after": together.gap_before},
        *explainers.to_pylist(),
        vars(together) | {"driver": "all drivers"},
    ]
    rows = [
        (row["driver"], words.gap(row["gap_after"]), percent(row["explained_away"]) if at else "")
        for at, row in enumerate(removals)
    ]
    table = grid(["allowing for"], ("gap to the rest", "explained away"), rows)
    return Group(Text(), title, Text(), table)


def intervention_view(answer: Intervention) -> RenderableType:
    gap = abs((answer.mean_before or 0) - answer.baseline_before)
    words = Phrases(answer.is_rate, gap / 50)
    mean = words.mean
    rows = [
        ("before", f"{answer.size:,}", mean(answer.mean_before), mean(answer.baseline_before)),
        (
            "after",
            f"{answer.size - answer.overlap:,}",
            mean(answer.mean_after),
            mean(answer.baseline_after),
        ),
    ]
    verdict = words.no_deviation(vars(answer))
    if answer.deviates:
        verdict = (
            f"Explained away: {percent(answer.explained_away)}. Compared inside and outside those "
            f"rows, its gap to the rest goes from {words.gap(answer.gap_before)} to "
            f"{words.gap(answer.gap_after)}."
        )
    figures = (
        f"Explanation {number(answer.explanation)} (z = {number(answer.z)}), "
        f"influence {number(answer.influence)}."
    )
    title = plain(f"{answer.subgroup}, without the rows where {answer.by}", "bold")
    table = grid([""], ("rows", "mean", "baseline"), rows)
    return Group(title, Text(), table, Text(), plain(verdict), plain(figures))


def _drivers(result: Reader, drivers: Sequence[Row], words: Phrases) -> Iterator[RenderableType]:
    limits = {"most": _LOOK_ALIKES_SHOWN, "significance": result.options.significance}
    look_alikes = result.arrow(query("telling_look_alikes"), limits).to_pylist()
    aliases = result.arrow("FROM aliases SEMI JOIN driver_effects USING (subgroup_id)").to_pylist()
    for driver in drivers:
        yield Text()
        yield plain(f"{driver['rank']}. {driver['description']}", "bold")
        lines = [
            f"{driver['size']:,} rows ({percent(driver['share'])}), "
            f"{words.mean(driver['mean'])} against {words.mean(result.run['mean'])} overall",
            f"effect {words.effect(driver)}, {percent(driver['explained_share'])} of the deviation",
        ]
        lines += filter(None, [words.caveat(driver, result.run)])
        names = [
            each["description"] for each in aliases if each["subgroup_id"] == driver["subgroup_id"]
        ]
        lines += [f"same rows as {name}" for name in names[:_ALIASES_SHOWN]]
        lines += [words.look_alike(each) for each in look_alikes if each["rank"] == driver["rank"]]
        for line in lines:
            yield Padding.indent(plain(line), 3)
    yield Text()
    shares = result.arrow("SELECT variance_share FROM drivers")[0].to_pylist()
    footer = f"This accounts for {percent(sum(shares[: len(drivers)]))} of the variance."
    if len(drivers) < len(shares):
        footer += f" --top hides {len(shares) - len(drivers)} of the {len(shares)} drivers;"
        footer += f" all together account for {percent(sum(shares))}."
    yield plain(f"{footer} Effects are associations, not causes.", "dim")


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
