"""The rows under study: those that meet `where` and have a target."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explanet.covers.selection import Selection
from explanet.covers.target import Target, classes_notes, read_target, unknown_answers
from explanet.model.description import Condition, Description, Field, Operator
from explanet.model.errors import ColumnError, SourceError, counted, listing
from explanet.model.metric import Floats, Integers, Metric, Scale
from explanet.model.options import MetricOptions
from explanet.model.sql import identifier, literal
from explanet.model.table import Table
from explanet.model.types import kind_of

# Squares of the target, and of its smallest steps, must stay within a double.
_LARGEST_TARGET = 1e120


@dataclass(frozen=True, eq=False)
class Population(Selection):
    target: Target
    values: Floats
    scale: Scale
    is_centred: bool
    notes: list[str]

    @cached_property
    def units(self) -> Integers:
        return self.scale.units(self.values)

    @cached_property
    def median(self) -> float:
        return float(np.median(self.values))

    @cached_property
    def metric(self) -> Metric:
        return Metric.of(self.scale, self.units)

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
    present, notes = _present(
        table, column, where, unknown_answers(table, column, options.positive)
    )
    predicate = Description([*where.terms, *present]).sql
    target, target_notes = read_target(table, column, options.positive, predicate)

    with table.scanning():
        selected = f"SELECT {target.sql} FROM (FROM source WHERE {predicate})"
        values = table.database.sql(selected).to_arrow_table()[0].to_numpy()
    infinite, low, high = int(np.isinf(values).sum()), values.min(), values.max()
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
    scale = Scale.of(values, sign=1 if options.direction == "high" else -1)
    is_centred = options.preset != "paper"
    return Population(
        table,
        predicate,
        len(values),
        target,
        values,
        scale,
        is_centred,
        [*table.notes, *notes, *target_notes, *classes_notes(target, values)],
    )


def _present(
    table: Table, column: str, where: Description, unknown: list[str]
) -> tuple[list[Condition], list[str]]:
    """The condition that leaves out missing targets, if there are any, and notes on lost rows."""
    name = identifier(column)
    is_nan = f"isnan({name})" if kind_of(table.types[column]) == "float" else "FALSE"
    is_null = f"{name} IS NULL"
    if unknown:
        is_null = f"({is_null} OR {name} IN ({', '.join(map(literal, unknown))}))"
    with table.scanning():
        [(everything, chosen, nulls, nans)] = table.database.execute(
            f"SELECT count(*), count(*) FILTER ({where.sql}), "
            f"count(*) FILTER ({where.sql} AND {is_null}), "
            f"count(*) FILTER ({where.sql} AND {is_nan}) FROM source"
        ).fetchall()
    if not everything:
        raise SourceError(f"There are no rows in {table.name}.")
    if not chosen:
        raise SourceError(f"No row of {table.name} meets the condition {where}.")
    if nulls + nans == chosen:
        raise ColumnError(f'The target "{column}" is missing in every row.')
    notes = []
    if chosen < everything:
        notes.append(f"Kept the {chosen:,} of {everything:,} rows where {where}.")
    if not nulls + nans:
        return [], notes
    left_out = f'Left out {counted(nulls + nans, "row")} where "{column}" is missing'
    if unknown:
        notes.append(f"{left_out} or {listing(unknown)}.")
        operator: Operator = "!=" if len(unknown) == 1 else "NOT IN"
        return [Condition(Field(column), operator, tuple(unknown))], notes
    notes.append(f"{left_out}.")
    return [Condition(Field(column, has_nan=nans > 0), "IS NOT NULL")], notes
