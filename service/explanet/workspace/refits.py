"""Earlier runs' drivers, measured on today's rows.

Several sets of drivers can describe a table about equally well, and a small change of the rows may
swap one for another. Comparing a set with itself tells that apart from news.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from explanet.covers.extremes import tamed_views
from explanet.covers.parsing import parse_description
from explanet.covers.population import Population, select_population
from explanet.discovery.drivers.effects import measure_effects
from explanet.model.description import Description
from explanet.model.errors import ColumnError, PredicateError
from explanet.model.metric import smallest_size
from explanet.model.options import ExplainOptions
from explanet.model.table import Table

Row = dict[str, Any]


def still_parsed(table: Table, drivers: Sequence[Row]) -> dict[int, Description]:
    """By `series_id`, without the drivers whose columns are gone or have changed their type."""
    descriptions = {}
    for each in drivers:
        with suppress(ColumnError, PredicateError):
            descriptions[each["series_id"]] = parse_description(each["predicate"], table)
    return descriptions


class Refits:
    def __init__(
        self, table: Table, run: Row, drivers: Sequence[Row], history: Sequence[Row]
    ) -> None:
        self._table, self._run, self._history = table, run, history
        self._today = still_parsed(table, drivers)
        self._effects = cache(self._measure)

    def effect(self, run_id: int, series_id: int) -> float:
        """A driver's effect today, beside the other drivers of that run."""
        return self._effects(run_id).get(series_id, 0.0)

    def new_among(self, strangers: Sequence[Row]) -> list[Row]:
        """Those that make today's drivers explain more than the last run's would."""
        if not strangers:
            return []
        old = list(self._drivers_of(self._run["run_id"] - 1).values())
        before, news = self._explained(old), []
        gain = self._explained(list(self._today.values())) - before
        own_gains = {
            series_id: self._explained([*old, self._today[series_id]]) - before
            for series_id in (each["series_id"] for each in strangers)
        }
        for each in sorted(strangers, key=lambda each: -own_gains[each["series_id"]]):
            if (own := own_gains[each["series_id"]]) / 2 <= gain:
                news.append(each)
                gain -= own
        return news

    @cached_property
    def _population(self) -> Population:
        options = ExplainOptions.of(json.loads(self._run["options"]))
        whole = select_population(self._table, options)
        views = [
            view for view, _ in tamed_views(whole, smallest_size(whole.rows, options.min_support))
        ]
        drivers = list(self._today.values())
        if len(views) == 1 or not drivers:
            return views[0]
        # The run kept the view in which its drivers account for more.
        return max(views, key=lambda view: measure_effects(view, drivers).total)

    def _drivers_of(self, run_id: int) -> dict[int, Description]:
        return still_parsed(self._table, [row for row in self._history if row["run_id"] == run_id])

    def _measure(self, run_id: int) -> dict[int, float]:
        if not (drivers := self._drivers_of(run_id)):
            return {}
        effects = measure_effects(self._population, list(drivers.values())).effect
        return dict(zip(drivers, effects.tolist(), strict=True))

    def _explained(self, drivers: Sequence[Description]) -> float:
        if not drivers:
            return 0.0
        return float(measure_effects(self._population, drivers).variance_share.sum())
