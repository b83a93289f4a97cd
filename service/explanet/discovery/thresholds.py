"""The shortest threshold that separates two values."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from explanet.model.sql import Value

Clock = Literal["date", "timestamp", "instant", "time"]
"""What a column of `datetime64` stands for."""


class Cut(NamedTuple):
    """How to say "below the cut" and "above the cut"."""

    below_operator: Literal["<", "<="]
    below: Value
    above_operator: Literal[">", ">="]
    above: Value


def cut_between(low: Any, high: Any, clock: Clock | None = None) -> Cut:
    """A cut with `low` below it and `high` above, for two values of one column.

    >>> cut_between(79.85, 80.1)
    Cut(below_operator='<=', below=80.0, above_operator='>', above=80.0)
    >>> cut_between(13, 14)
    Cut(below_operator='<=', below=13, above_operator='>=', above=14)
    """
    if clock:
        moment = _as_moment(_roundest_moment(low, high), clock)
        return Cut("<", moment, ">=", moment)
    if isinstance(low, int | np.integer) and int(high) - int(low) == 1:
        return Cut("<=", int(low), ">=", int(high))
    threshold = _shortest_number(low, high)
    if threshold == python_value(high):
        return Cut("<", threshold, ">=", threshold)
    return Cut("<=", threshold, ">", threshold)


def edge_of_roundest(values: NDArray[Any], high: Any, clock: Clock | None) -> int:
    """How many of the sorted `values` lie below the shortest cut between the first and `high`."""
    if clock:
        return int(np.searchsorted(values, _roundest_moment(values[0], high)))
    threshold = _shortest_number(values[0], high)
    return bisect_right(values, threshold, key=python_value)


def round_edges(marks: NDArray[Any]) -> NDArray[Any]:
    """The roundest value between each two of the ascending, distinct `marks`.

    >>> round_edges(np.array([0.4, 0.63, 0.67])).tolist()
    [0.5, 0.65]
    """
    roundest = _roundest_moment if marks.dtype.kind == "M" else _shortest_number
    return np.array([roundest(*ends) for ends in pairwise(marks)], marks.dtype)


def python_value(value: Any) -> Value:
    plain: Value = value.item() if isinstance(value, np.generic) else value
    return plain


def _shortest_number(low: Any, high: Any) -> Value:
    if isinstance(low, int | np.integer):
        return int(next(_round_numbers(Decimal(int(low)), Decimal(int(high)))))
    if isinstance(low, Decimal):
        return next(_round_numbers(low, high))
    if np.isinf(low) or np.isinf(high):
        return float(low) if np.isfinite(low) else float(high) if np.isfinite(high) else 0.0
    for number in _round_numbers(Decimal(repr(float(low))), Decimal(repr(float(high)))):
        if not isinstance(low, np.float32) or _suits_single_precision(float(number), low, high):
            return float(number)
    return float(low)


def _suits_single_precision(number: float, low: np.float32, high: np.float32) -> bool:
    """DuckDB rounds the threshold to a FLOAT and PostgreSQL widens the column. Both must agree."""
    rounded = np.float32(number)
    return float(rounded) == number or np.nextafter(low, high) < rounded < np.nextafter(high, low)


def _round_numbers(low: Decimal, high: Decimal) -> Iterator[Decimal]:
    """Numbers from `low` to `high`, ever longer; of equally short ones, the most central."""
    if low <= 0 <= high:
        yield Decimal(0)
    largest = max(low.copy_abs(), high.copy_abs()).adjusted()
    for exponent in range(largest, largest - 40, -1):
        for step in (Decimal(f"1e{exponent}"), Decimal(f"5e{exponent - 1}")):
            with localcontext(prec=90):
                first = (low / step).to_integral_value(ROUND_CEILING)
                last = (high / step).to_integral_value(ROUND_FLOOR)
                number = ((first + last) / 2).to_integral_value(ROUND_FLOOR) * step
            if first <= last:
                yield number


def _roundest_moment(low: np.datetime64, high: np.datetime64) -> np.datetime64:
    """The start of a year, or else of a month, day, hour and so on, after `low`."""
    starts = (high.astype(f"datetime64[{unit}]") for unit in ("Y", "M", "D", "h", "m", "s", "ms"))
    return next((start for start in starts if start > low), high)


def _as_moment(moment: np.datetime64, clock: Clock) -> Value:
    stamp: datetime = moment.astype("datetime64[us]").item()
    match clock:
        case "date":
            return stamp.date()
        case "time":
            return stamp.time()
        case "instant":
            return stamp.replace(tzinfo=UTC)
        case "timestamp":
            return stamp
