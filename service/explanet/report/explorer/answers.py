"""The stored answers about single rows, gathered by question."""

from itertools import groupby
from operator import itemgetter
from typing import Any

from explanet.model.sql import query
from explanet.model.table import Table
from explanet.report.explorer.points import Sampler
from explanet.report.phrases import Row, answer_figures, answer_title, row_name
from explanet.report.reader import Reader

_ROWS_SHOWN = 100
_ANSWERS_PER_ROW = 10
_ROWS_WITH_POINTS = 10
_SUBGROUPS_PER_ROW = 10
_COPIED = (
    "columns", "values", "description", "typical", "quantiles", "typical_like", "typical_unlike",
)  # fmt: skip


def questions(result: Reader, source: Table | None, most: int) -> dict[str, Any]:
    """One question per row and comparison. `most` bounds them as it bounds the subgroups."""
    room = max(1, most // _SUBGROUPS_PER_ROW)
    limits = {"rows": min(_ROWS_SHOWN, room), "each": _ANSWERS_PER_ROW}
    sampler = Sampler(source) if source else None
    plots_left = min(_ROWS_WITH_POINTS, max(1, room // _SUBGROUPS_PER_ROW))
    found, counts = [], {}
    for name, comparison in ("answers", "among"), ("contrasts", "like_predicate"):
        stored = result.arrow(query(f"explorer_{name}"), limits).to_pylist()
        for _, grouped in groupby(stored, itemgetter("row", comparison)):
            answers = list(grouped)
            first = answers[0]
            counts[first.get("among")] = first["asked"]
            is_plotted = plots_left > 0 and not first.get("is_survey")
            plots_left -= is_plotted
            found.append(_question(answers, sampler if is_plotted else None))
    return {"questions": found, "question_count": sum(counts.values())}


def _question(answers: list[Row], sampler: Sampler | None) -> dict[str, Any]:
    first = answers[0]
    return {
        "name": row_name(first),
        "title": answer_title(first),
        "classes": None if "among" in first else [first["like_class"], first["unlike_class"]],
        "answers": [
            {name: answer[name] for name in _COPIED if name in answer}
            | {"figures": answer_figures(answer), "points": sampler and sampler.points(answer)}
            for answer in answers
        ],
    }
