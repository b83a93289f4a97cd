"""The target column as a number: itself, or 1 where it holds the positive value."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

import numpy as np

from explanet.covers.tallies import Distribution
from explanet.model.description import Condition, Field
from explanet.model.errors import ColumnError, listing
from explanet.model.missing import means_missing
from explanet.model.sql import Value, identifier
from explanet.model.table import Table
from explanet.model.types import NUMBERS, kind_of

_YES = {"yes", "y", "true", "t", "1"}
_NO = {"no", "n", "false", "f", "0"}
_VALUES_LISTED = 10_000
_MOST_CLASSES = 5
_ROWS_PER_CLASS = 10


@dataclass(frozen=True)
class Target:
    column: str
    positive: Condition | None = None
    """Set for a Boolean target: the rows that count as 1."""

    @property
    def sql(self) -> str:
        if self.positive:
            return f"CASE WHEN {self.positive.sql} THEN 1e0 ELSE 0e0 END"
        return f"CAST({identifier(self.column)} AS DOUBLE PRECISION)"

    def __str__(self) -> str:
        return self.positive.prose if self.positive else self.column


def read_target(
    table: Table, column: str, positive: Value | None, population: str
) -> tuple[Target, list[str]]:
    """The target, and a note on which value counts as positive."""
    kind, name = kind_of(table.types[column]), identifier(column)
    if kind not in (*NUMBERS, "boolean", "text"):
        raise ColumnError(
            f'The target "{column}" is of type {table.types[column]}, which has no mean. '
            "Choose a number, a Boolean or text."
        )
    if kind in NUMBERS and positive is None:
        other = f"SELECT 1 FROM source WHERE {population} AND {name} NOT IN (0, 1) LIMIT 1"
        if table.answers(other):
            return Target(column), []

    value_sql = f"CAST({name} AS VARCHAR)" if kind == "text" else name
    commonest_first = (
        f"SELECT {value_sql}, count(*) FROM source WHERE {population} "
        f"GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT {_VALUES_LISTED}"
    )
    counts: Counter[Value] = Counter()
    for value, count in sorted(table.answers(commonest_first)):
        counts[value] += count
    values = [value for value, _ in counts.most_common(_VALUES_LISTED)]
    chosen = _yes_values(column, values) if positive is None else _named(column, positive, values)
    condition = Condition(Field(column), "=" if len(chosen) == 1 else "IN", tuple(sorted(chosen)))
    others = [value for value in values if value not in chosen]
    if not others:
        raise ColumnError(f'The target "{column}" is constant: every row has {listing(values)}.')
    note = f"{condition.prose} counts as positive"
    if unknown := [each for each in others if isinstance(each, str) and means_missing(each)]:
        remedy = f"If {listing(unknown)} means missing, name it in --null-values or use --where."
        return Target(column, condition), [
            f"{note}; the rest, {listing(others)}, as negative. {remedy}"
        ]
    if len(others) > 1:
        return Target(column, condition), [f"{note}; {listing(others)} all count as negative."]
    return Target(column, condition), [f"{note}."] if positive is None else []


def unknown_answers(table: Table, column: str, positive: Value | None) -> list[str]:
    """Texts such as `NA` in a target that is otherwise yes or no, unless they are asked about."""
    if kind_of(table.types[column]) != "text" or (
        positive is not None and means_missing(str(positive))
    ):
        return []
    name = identifier(column)
    distinct = f"SELECT DISTINCT CAST({name} AS VARCHAR) FROM source WHERE {name} IS NOT NULL"
    found = set(table.answers(f"{distinct} LIMIT {_VALUES_LISTED}"))
    answers = {_folded(text) for (text,) in found if not means_missing(text)}
    if not (answers <= _YES | _NO and answers & _YES and answers & _NO):
        return []
    return sorted(text for (text,) in found if means_missing(text))


def classes_notes(target: Target, seen: Distribution) -> list[str]:
    """A hint for a few whole numbers, whose mean says nothing if they only name classes."""
    distinct = seen.lows
    is_few = len(distinct) <= min(_MOST_CLASSES, seen.counts.sum() / _ROWS_PER_CLASS)
    if target.positive or not is_few or np.any(distinct != np.rint(distinct)):
        return []
    shown = ", ".join(f"{each:.15g}" for each in distinct)
    return [
        f'The target "{target.column}" is averaged, but has only the values {shown}. '
        "If they are classes, name one with --positive."
    ]


def _yes_values(column: str, values: list[Value]) -> list[Value]:
    if len(values) == 1:
        return values
    if all(_folded(value) in _YES | _NO for value in values):
        return [value for value in values if _folded(value) in _YES] or values
    raise ColumnError(
        f'The target "{column}" is text, with the values {listing(values)}. '
        "Say which one to explain with --positive."
    )


def _named(column: str, positive: Value, values: list[Value]) -> list[Value]:
    """The values that the user means. A command line gives even numbers and Booleans as text."""
    wanted = _folded(positive)
    if all(_folded(value) in _YES | _NO for value in values):
        alike = _YES if wanted in _YES else _NO if wanted in _NO else set()
        chosen = [value for value in values if _folded(value) in alike]
    else:
        chosen = [value for value in values if value == positive]
        chosen = chosen or [value for value in values if _folded(value) == wanted]
    if not chosen:
        raise ColumnError(
            f'The target "{column}" never has the value "{positive}". '
            f"Its values are {listing(values)}."
        )
    return chosen


def _folded(value: Value) -> str:
    """One spelling for `Yes` and `yes`, or for `1` and `1.0`."""
    text = str(value).strip().casefold()
    try:
        return str(Decimal(text).normalize())
    except (InvalidOperation, ArithmeticError):
        return text
