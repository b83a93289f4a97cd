"""The figures of docs/quality.md. Series differ in shape as well as in colour."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREY = "#0072b2", "#d55e00", "#444444"
MARKERS = {
    "pagerank": ("o", BLUE),
    "seeds": ("s", BLUE),
    "wracc": ("v", GREY),
    "nracc": ("^", GREY),
    "gap": ("D", GREY),
    "greedy-wracc": ("X", GREY),
    "drivers": ("*", ORANGE),
}


def auc_against_alpha(
    means: pd.DataFrame, deviations: pd.DataFrame, alphas: Sequence[float], path: Path
) -> None:
    """Both tables have a column per model, and a row per alpha followed by the baselines."""
    figure, panels = _panels(means.columns, "alpha", "AUC")
    for model, panel in panels.items():
        mean, sd = means[model][: len(alphas)], deviations[model][: len(alphas)]
        panel.plot(alphas, mean, "o-", color=BLUE, label="PageRank")
        panel.fill_between(alphas, mean - sd, mean + sd, color=BLUE, alpha=0.15, label="± 1 sd")
        panel.axhline(means[model]["WRAcc"], color=ORANGE, linestyle="--", label="WRAcc")
        panel.axhline(means[model]["NRAcc"], color=GREY, linestyle=":", label="NRAcc")
    _save(figure, path)


def precision_against_score(scores: pd.DataFrame, path: Path) -> None:
    """`scores` has a row for each model and method."""
    models = scores.index.unique(0)
    figure, panels = _panels(models, "pattern set score", "share free of decoys")
    for (model, method), row in scores.iterrows():
        marker, colour = MARKERS[method]
        style = {"color": colour, "fillstyle": "none", "markersize": 10, "markeredgewidth": 1.4}
        panels[model].plot(row.score, row.precision, marker, label=method, **style)
        panels[model].set(xlim=(0, 1.05), ylim=(-0.05, 1.08))
    _save(figure, path)


def _panels(titles: Sequence[str], across: str, up: str) -> tuple[Figure, dict[str, Axes]]:
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    panels = figure.subplots(1, len(titles), sharey=True)
    for title, panel in zip(titles, panels, strict=True):
        panel.set(title=title, xlabel=across)
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(alpha=0.25)
    panels[0].set_ylabel(up)
    return figure, dict(zip(titles, panels, strict=True))


def _save(figure: Figure, path: Path) -> None:
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
