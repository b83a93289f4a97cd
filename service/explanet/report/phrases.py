"""A result's figures in plain words, for the terminal and the explorer alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from explanet.model.wording import number, percent
from explanet.report.reader import Reader

Row = Mapping[str, Any]

_MOSTLY = 0.85
# A larger driver all but sets the overall mean, so the rows outside it tell more.
_MOST_ROWS = 2 / 3


@dataclass(frozen=True)
class Phrases:
    is_rate: bool
    resolution: float
    """The smallest difference of means worth showing."""

    @classmethod
    def of(cls, result: Reader) -> Self:
        """An outlier can make the spread dwarf every effect."""
        effects = result.arrow("SELECT abs(effect) / 2 FROM driver_effects")[0].to_pylist()
        return cls(result.run["is_boolean"], min([result.run["sd"] / 50, *effects]))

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
        """A subgroup's gap before and after: the two figures that `explained_away` compares."""
        before = f"{self.mean(edge['mean_before'])} against {self.mean(edge['baseline_before'])}"
        gaps = f"from {self.gap(edge['gap_before'])} to {self.gap(edge['gap_after'])}"
        return f"{before}; allowing for the driver, its gap to the rest goes {gaps}"

    def gap(self, value: float | None) -> str:
        if value is None:
            return "-"
        text = percent(value).replace("%", " points") if self.is_rate else self.mean(value)
        return "+" * (value > 0 and bool(text.removesuffix(" points").strip("0."))) + text

    def no_deviation(self, edge: Row) -> str:
        """Why a subgroup leaves nothing to explain."""
        if edge["gap_before"] is None:
            return f"It holds {'no' if edge['mean_before'] is None else 'every'} row."
        return "It does not deviate from the other rows beyond chance: there is nothing to explain."

    def caveat(self, driver: Row, run: Row) -> str | None:
        """What a driver's plain mean hides, if anything."""
        lead = driver["mean"] - run["mean"]
        if lead * driver["effect"] <= 0:
            side = "above" if driver["effect"] > 0 else "below"
            return f"masked: it lies {side} the rest only once the other drivers are allowed for"
        if _MOST_ROWS < driver["share"] < 1:
            others = run["rows"] - driver["size"]
            mean = self.mean(run["mean"] - lead * driver["size"] / others)
            return f"the exception is the other {others:,} rows, at {mean}"
        return None

    def nothing(self, result: Reader) -> str:
        """Why there is no driver."""
        way = f"{result.run['direction']}er than chance would make it"
        if result.arrow("FROM subgroups WHERE p_value <= ? LIMIT 1", [result.options.significance]):
            return f"No driver: some segment is {way}, but explains too little. Try --method wracc."
        return f"Nothing stands out: no segment is {way}."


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
