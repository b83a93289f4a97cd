"""What the readers of numbers and dates make of a column's distinct values."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Reading:
    """One typed value for each text, and NULL for a text that does not fit."""

    values: pa.Array
    remarks: tuple[str, ...] = ()
    """What was decided on the way, for a note."""


def matches(texts: pa.Array, pattern: str) -> pa.BooleanArray:
    """Which of the texts match as a whole."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


def count_matches(texts: pa.Array, pattern: str) -> int:
    return int(matches(texts, pattern).true_count)


def only(texts: pa.Array, pattern: str) -> pa.Array:
    """The texts, with NULL in place of those that do not match."""
    return pc.if_else(matches(texts, pattern), texts, None)
