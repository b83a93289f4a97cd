"""The rows under study: those that meet `where` and have a target."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from explanet.covers.selection import Selection
from explanet.covers.tallies import Distribution
from explanet.covers.target import Target, classes_notes, read_target, unknown_answers
from explanet.model.description import Condition, Description, Field, Operator
from explanet.model.errors import ColumnError, SourceError, counted, listing
from explanet.model.metric import Metric, Scale, Summand
from explanet.model.options import MetricOptions
from explanet.model.sql import identifier, literal
from explanet.model.table import Table
from explanet.model.types import kind_of

# Squares of the target, and of its smallest steps, must stay within a double.
_LARGEST_TARGET = 1e120


@dataclass(frozen=True, eq=False)
class Population(Selection):
    target: Target
    distribution: Distribution
    """Of the target."""
    metric: Metric
    is_centred: bool
    notes: list[str]

    @property
    def scale(self) -> Scale:
        return self.metric.scale

    def capped(self, low: float, high: float) -> Self:
        """The same rows, with the target's units going no further than these two values."""
        metric = _metric(self, self.target, self.distribution, low, high, self.scale.sign)
        return replace(self, metric=metric)

    @property
    def origin(self) -> float:
        """Where the network's zero lies. At the mean, Celsius and Kelvin give one answer."""
        return self.metric.mean if self.is_centred else 0.0


def select_population(table: Table, options: MetricOptions) -> Population:
    """Settle which rows count and what is averaged, or say why there is nothing to explain."""
    column = table.column(options.target)
    where = Description()
    if options.where is not None:
        from explanet.covers.parsing import parse_description

        where = parse_description(options.where, table)
    present, rows, notes = _present(
        table, column, where, unknown_answers(table, column, options.positive)
    )
    predicate = Description([*where.terms, *present]).sql
    target, target_notes = read_target(table, column, options.positive, predicate)

    selection = Selection(table, predicate, rows)
    seen = selection.sum_up([target.sql], Distribution, "Reading the target")
    low, high = float(seen.lows[0]), float(seen.highs[-1])
    infinite = int(seen.counts[np.isinf(seen.lows) | np.isinf(seen.highs)].sum())
    if infinite:
        raise ColumnError(
            f'The target "{column}" is infinite in {counted(infinite, "row")}. Mend the values, '
            f"or leave them out with --where 'isfinite({identifier(column)})'."
        )
    if low == high:
        raise ColumnError(f'The target "{column}" is constant: every row has {low:g}.')
    if max(-low, high) > _LARGEST_TARGET or high - low < 1 / _LARGEST_TARGET:
        raise ColumnError(
            f'The target "{column}" runs from {low:g} to {high:g}. Rescale it: its values must be '
            f"within {_LARGEST_TARGET:g} of zero and differ by at least {1 / _LARGEST_TARGET:g}."
        )
    metric = _metric(selection, target, seen, low, high, 1 if options.direction == "high" else -1)
    notes = [*table.notes, *notes, *target_notes, *classes_notes(target, seen)]
    return Population(
        table, predicate, rows, target, seen, metric, options.preset != "paper", notes
    )


def _metric(
    rows: Selection, target: Target, seen: Distribution, low: float, high: float, sign: int
) -> Metric:
    """The counts of the values spare two passes over the rows, as long as they are exact."""
    if seen.is_exact:
        scale = Scale.of(seen.lows[(seen.lows >= low) & (seen.lows <= high)], rows.rows, sign)
        units = scale.units(seen.lows)
        return Metric.summed(scale, rows.rows, lambda term: int(term(units) @ seen.counts))
    scale = Scale.spanning(low, high, rows.rows, sign)

    def add_up(term: Summand) -> int:
        return rows.total(
            [target.sql], lambda part: int(term(scale.units(part[0].to_numpy())).sum())
        )

    return Metric.summed(scale, rows.rows, add_up)


def _present(
    table: Table, column: str, where: Description, unknown: list[str]
) -> tuple[list[Condition], int, list[str]]:
    """Any condition that leaves out missing targets, the rows left, and notes on lost ones."""
    name = identifier(column)
    is_nan = f"isnan({name})" if kind_of(table.types[column]) == "float" else "FALSE"
    is_null = f"{name} IS NULL"
    if unknown:
        is_null = f"({is_null} OR {name} IN ({', '.join(map(literal, unknown))}))"
    counts = table.answers(
        f"SELECT count(*), count(*) FILTER ({where.sql}), "
        f"count(*) FILTER ({where.sql} AND {is_null}), "
        f"count(*) FILTER ({where.sql} AND {is_nan}) FROM source"
    )
    everything, chosen, nulls, nans = map(sum, zip(*counts, strict=True))
    if not everything:
        raise SourceError(f"There are no rows in {table.name}.")
    if not chosen:
        raise SourceError(f"No row of {table.name} meets the condition {where}.")
    if nulls + nans == chosen:
        raise ColumnError(f'The target "{column}" is missing in every row.')
    notes, rows = [], chosen - nulls - nans
    if chosen < everything:
        notes.append(f"Kept the {chosen:,} of {everything:,} rows where {where}.")
    if not nulls + nans:
        return [], rows, notes
    left_out = f'Left out {counted(nulls + nans, "row")} where "{column}" is missing'
    if unknown:
        notes.append(f"{left_out} or {listing(unknown)}.")
        operator: Operator = "!=" if len(unknown) == 1 else "NOT IN"
        return [Condition(Field(column), operator, tuple(unknown))], rows, notes
    notes.append(f"{left_out}.")
    return [Condition(Field(column, has_nan=nans > 0), "IS NOT NULL")], rows, notes
