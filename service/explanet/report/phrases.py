"""A result's figures in plain words, for the terminal and the explorer alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from explanet.model.wording import number, percent

Row = Mapping[str, Any]

_MOSTLY = 0.85


@dataclass(frozen=True)
class Phrases:
    is_rate: bool
    resolution: float
    """The smallest difference of means worth showing."""

    @classmethod
    def of(cls, run: Row) -> Self:
        return cls(run["is_boolean"], run["sd"] / 50)

    def mean(self, value: float | None) -> str:
        return percent(value) if self.is_rate else number(value, self.resolution)

    def headline(self, run: Row) -> str:
        if self.is_rate:
            return f"{run['target']} in {self.mean(run['mean'])} of {run['rows']:,} rows"
        return f"{run['target']} averages {self.mean(run['mean'])} over {run['rows']:,} rows"

    def effect(self, driver: Row) -> str:
        factor = 100 if self.is_rate else 1
        values = [factor * driver[name] for name in ("effect", "effect_low", "effect_high")]
        resolution = max((values[2] - values[1]) / 20, abs(values[0]) / 1000)
        effect, low, high = ("+" * (each > 0) + number(each, resolution) for each in values)
        return f"{effect}{' points' * self.is_rate} ({low} to {high})"

    def look_alike(self, edge: Row) -> str:
        share = edge["explained_away"]
        verb = "explains away" if share >= _MOSTLY else f"explains {share:.0%} of"
        return f"{verb} {edge['description']}: {self.removal(edge)}"

    def removal(self, edge: Row) -> str:
        """What a subgroup looks like with and without another's rows."""
        before = f"{self.mean(edge['mean_before'])} against {self.mean(edge['baseline_before'])}"
        if edge["mean_after"] is None:
            return f"{before}, and all of it lies among these rows"
        after = f"{self.mean(edge['mean_after'])} against {self.mean(edge['baseline_after'])}"
        return f"{before}, but {after} without these rows"

    def nothing(self, run: Row) -> str:
        return f"Nothing stands out: no segment is {run['direction']}er than chance would make it."


def row_name(answer: Row) -> str:
    if answer["row"] is None:
        return "the new row"
    return f"row {answer['row']}" + (f" ({answer['key']})" if answer["key"] else "")


def answer_title(answer: Row) -> str:
    """The question that a row of `outlying_aspects` or `contrast_subspaces` answers."""
    if "among" in answer:
        group = "" if answer["among"] == "TRUE" else f" with {answer['among']}"
        title = f"Where {row_name(answer)} is most unusual among {answer['compared']:,} rows{group}"
    else:
        classes = f"most like {answer['like_class']} and least like {answer['unlike_class']}"
        title = f"Where {row_name(answer)} is {classes}"
    return f"{title} (approximate)" if answer["approximate"] else title


def answer_figures(answer: Row) -> dict[str, str]:
    if "among" not in answer:
        return {"log contrast": number(answer["log_contrast"])}
    shared = f" ({answer['ties']:,} tied)" if answer["ties"] else ""
    return {"z": f"{answer['z']:.2f}", "rank": f"{answer['rank']:,}{shared}"}
