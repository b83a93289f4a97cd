"""A table's numeric columns as an array, with one rule for what is missing."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.selection import Selection
from explanet.model.errors import ColumnError, LimitError, counted, listing
from explanet.model.row_options import SubspaceOptions
from explanet.model.sql import identifier
from explanet.model.types import NUMBERS, is_named_like_codes, kind_of
from explanet.subspaces.answers import Points

Mask = NDArray[np.bool]

MAX_VALUES = 100_000_000
_LEAST_COMPLETE = 0.7
# `policy_number`, `ClaimNo`. A count can have such a name too, but then its values repeat.
_SERIAL_NAME = re.compile(r"(?i:(^|[\W_])(number|num|no|nr|ref)\.?$)|[a-z](Number|Num|No|Nr|Ref)$")


class Usable(NamedTuple):
    columns: Mask
    rows: Mask
    notes: list[str]


@dataclass(frozen=True)
class Numbers:
    """Every row of the source. NaN stands for a value that is missing or infinite."""

    names: list[str]
    values: Points
    notes: list[str]

    @classmethod
    def read(
        cls, everything: Selection, options: SubspaceOptions, spoken_for: Collection[str]
    ) -> Self:
        """`spoken_for` are the columns that name rows or classes."""
        table, is_chosen = everything.table, options.columns is not None
        unwanted = {*table.columns(options.ignore), *(() if is_chosen else spoken_for)}
        wanted = table.columns(options.columns) if options.columns is not None else table.types
        offered = [name for name in table.types if name in wanted and name not in unwanted]
        names = [
            name
            for name in offered
            if kind_of(table.types[name]) in NUMBERS and (is_chosen or name not in table.categories)
        ]
        if not names:
            raise ColumnError(f"There is no numeric column to compare the rows of {table.name} by.")
        if everything.rows * len(names) > MAX_VALUES:
            raise LimitError(
                f"{everything.rows:,} rows of {len(names):,} numeric columns are past the limit of "
                f"{MAX_VALUES:,} values. Choose --columns."
            )
        values, start = np.empty((everything.rows, len(names))), 0
        for part in everything.partitions(doubles_sql(names)):
            values[start : start + len(part[0])] = as_points(part)
            start += len(part[0])
        is_used = [
            is_chosen or not _is_id(name, column)
            for name, column in zip(names, values.T, strict=True)
        ]
        skipped = {
            "not numeric": [name for name in offered if name not in names],
            "an id or a code": [
                name for name, used in zip(names, is_used, strict=True) if not used
            ],
        }
        notes = [f"Skipped {listing(own)}: {reason}." for reason, own in skipped.items() if own]
        return cls(
            list(compress(names, is_used)), values if all(is_used) else values[:, is_used], notes
        )

    def well_filled(self, group: Mask, known: Mask) -> Mask:
        """The `known` columns, less those with most gaps until 70% of `group` is complete."""
        gaps, columns = np.isnan(self.values)[group], known.copy()
        gaps_per_row = gaps[:, columns].sum(axis=1)
        for column in np.argsort(-gaps.sum(axis=0), kind="stable"):
            if columns[column] and np.sum(gaps_per_row == 0) < _LEAST_COMPLETE * len(gaps):
                columns[column], gaps_per_row = False, gaps_per_row - gaps[:, column]
        return columns

    def usable(self, group: Mask, known: Mask, outsider: Points | None = None) -> Usable:
        """Within `group`, the columns and rows without gaps, for a row that has the `known` ones.

        Rows with a gap in a well-filled column are left out. A column is not constant if the
        `outsider` differs in it.
        """
        columns = self.well_filled(group, known)
        gaps = np.isnan(self.values) & columns & group[:, None]
        rows = group & ~gaps.any(axis=1)
        highs = self.values.max(axis=0, where=rows[:, None], initial=-np.inf)
        varies = highs > self.values.min(axis=0, where=rows[:, None], initial=np.inf)
        if outsider is not None:
            varies |= outsider != highs
        skipped = {
            "missing in the row": ~known,
            "often missing": known & ~columns,
            "constant": columns & ~varies,
        }
        notes = [
            f"Skipped {listing(compress(self.names, own))}: {why}."
            for why, own in skipped.items()
            if own.any()
        ]
        if lost := int(np.sum(group & ~rows)):
            notes.append(
                f"Left out {counted(lost, 'row')} from the comparison, for a missing or infinite "
                f"value in {listing(compress(self.names, gaps.sum(axis=0)))}."
            )
        if not np.any(columns & varies):
            raise ColumnError(
                " ".join(["No numeric column is left to compare by.", *self.notes, *notes])
            )
        return Usable(columns & varies, rows, notes)


def doubles_sql(names: Sequence[str]) -> list[str]:
    return [f"CAST({identifier(name)} AS DOUBLE)" for name in names]


def as_points(columns: Sequence[pa.Array | pa.ChunkedArray]) -> Points:
    values = np.column_stack([column.to_numpy(zero_copy_only=False) for column in columns])
    return np.where(np.isfinite(values), values, np.nan)


def medians(values: Points) -> Points:
    """Of each column. Halving first keeps the sum of the middle two finite."""
    return np.asarray(2 * np.median(values / 2, axis=0, overwrite_input=True))


def _is_id(name: str, values: Points) -> bool:
    """Whole numbers that are named like codes, or that count the rows or are their serials."""
    present = values[~np.isnan(values)]
    if not len(present) or np.any(present % 1):
        return False
    if is_named_like_codes(name):
        return True
    could_be = _SERIAL_NAME.search(name) or present.max() == present.min() + len(values) - 1
    return bool(could_be) and len(np.unique(present)) == len(present) > 20
