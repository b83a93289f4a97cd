"""The points that a row is plotted against. No other source values reach the page."""

from typing import Any

import numpy as np

from explanet.covers.selection import Selection
from explanet.model.table import Table
from explanet.report.phrases import Row
from explanet.subspaces.points import Mask, as_points, doubles_sql

MOST_POINTS = 600


class Sampler:
    def __init__(self, source: Table) -> None:
        self._source = source
        self._covers: dict[str, Mask] = {}

    def points(self, answer: Row) -> list[dict[str, Any]]:
        """For the rows compared with, or for each class: their number, and some of their values.

        Each answer has a sample of its own, in sorted order, so that neither a point's position
        nor its other columns can be read off the page.
        """
        sides = ["among"] if "among" in answer else ["like_predicate", "unlike_predicate"]
        names = [self._source.column(name) for name in answer["columns"]]
        values = as_points(Selection.everything(self._source).fetch(doubles_sql(names)))
        is_usable = np.isnan(values).sum(axis=1) == 0
        if answer["row"] is not None:
            is_usable[answer["row"]] = False
        groups = []
        for side in sides:
            own = values[is_usable & self._cover(answer[side])]
            count = min(len(own), MOST_POINTS // len(sides))
            # Even steps through the sorted rows do not depend on the source's order.
            steps = np.linspace(0, len(own) - 1, count).round().astype(int)
            groups.append({"rows": len(own), "values": own[np.lexsort(own.T)[steps]].tolist()})
        return groups

    def _cover(self, predicate: str) -> Mask:
        from explanet.covers.parsing import parse_description

        if predicate not in self._covers:
            # Even stored predicates are parsed, since a file can come from anyone.
            sql = parse_description(predicate, self._source).sql
            [holds] = Selection.everything(self._source).fetch([f"({sql}) IS TRUE"])
            self._covers[predicate] = np.array(holds, bool)
        return self._covers[predicate]
