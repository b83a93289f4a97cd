"""What both questions about a row need from a table, and the form of their answers."""

from typing import Any, NamedTuple

import numpy as np

from explanet.covers.selection import Selection
from explanet.model.description import Description
from explanet.model.errors import SourceError, counted
from explanet.model.table import Table
from explanet.subspaces.answers import Points
from explanet.subspaces.points import Mask, Numbers, as_points, doubles_sql
from explanet.subspaces.rows import Subjects

Record = dict[str, Any]


class Answers(NamedTuple):
    """The rows of `outlying_aspects` or of `contrast_subspaces`."""

    records: list[Record]
    notes: list[str]


class Subject(NamedTuple):
    position: int | None
    key: str | None
    values: Points

    @property
    def name(self) -> str:
        return "the new row" if self.position is None else f"row {self.position}"


def subjects_of(found: Subjects, numbers: Numbers) -> list[Subject]:
    if found.positions is None:
        [values] = as_points(found.evaluate(doubles_sql(numbers.names) or ["0e0"]))
        return [Subject(None, found.keys[0], values[: len(numbers.names)])]
    keyed = zip(found.positions, found.keys, strict=True)
    return [Subject(position, key, numbers.values[position]) for position, key in keyed]


def parsed(text: str | None, table: Table) -> Description:
    if text is None:
        return Description()
    from explanet.covers.parsing import parse_description

    return parse_description(text, table)


def cover(everything: Selection, predicate: str) -> Mask:
    return np.array(everything.fetch([f"({predicate}) IS TRUE"])[0], bool)


def check_rows(rows: Mask, name: str) -> None:
    if (count := int(rows.sum())) < 2:
        raise SourceError(f"{name} has {counted(count, 'row')}, and a density needs at least 2.")
