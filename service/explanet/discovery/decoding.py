"""Arrow columns as values that NumPy can sort and compare."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from explanet.covers.tallies import Values
from explanet.model.description import Field
from explanet.model.sql import identifier, literal
from explanet.model.table import Table

# What Python can hold. Later and earlier moments, infinities included, join these two.
_FIRST_MOMENT, _LAST_MOMENT = np.datetime64("0001-01-02"), np.datetime64("9999-12-31")


class Present(NamedTuple):
    """The values that are neither NULL nor NaN."""

    values: Values
    is_present: NDArray[np.bool] | None
    """None if all are."""


def values_sql(table: Table, field: Field) -> str:
    """The field in a type that Arrow carries without loss."""
    name, column_type = identifier(field.column), table.types[field.column]
    if field.part:
        return field.sql
    if column_type.id == "uuid":
        return f"CAST({name} AS VARCHAR)"
    if column_type.id in ("timestamp_s", "timestamp_ms"):
        return f"CAST({name} AS TIMESTAMP)"
    if column_type.id.endswith("hugeint"):
        largest = literal(10**38 - 1)
        return f"CASE WHEN {name} > {largest} THEN {largest} ELSE {name} END"
    return name


def is_sortable(kind: pa.DataType) -> bool:
    return bool(pa.types.is_primitive(kind) or pa.types.is_decimal(kind))


def present_values(column: pa.Array) -> Present:
    """Of a sortable column. Decimals come as whole numbers, without their point."""
    kind = column.type
    if pa.types.is_floating(kind):
        values = column.to_numpy(zero_copy_only=False) + 0  # Adding zero turns -0.0 into 0.0.
        is_number = values == values
        return Present(values, None) if is_number.all() else Present(values[is_number], is_number)
    is_present = column.is_valid().to_numpy(zero_copy_only=False) if column.null_count else None
    column = column.drop_null()
    if pa.types.is_decimal(kind):
        return Present(_unscaled(column), is_present)
    if pa.types.is_time(kind):
        microseconds = np.minimum(column.cast(pa.int64()).to_numpy(), 86_399_999_999)
        return Present(microseconds.view("datetime64[us]"), is_present)
    values = column.to_numpy(zero_copy_only=False)
    if pa.types.is_temporal(kind):
        if values.dtype != "datetime64[ns]":
            values = np.clip(values, _FIRST_MOMENT, _LAST_MOMENT)
        values = values.astype("datetime64[us]")
    return Present(values, is_present)


def restored(values: Values, kind: pa.DataType) -> Values:
    """Decimals with their point again."""
    if not pa.types.is_decimal(kind):
        return values
    return np.array([Decimal(f"{each}e{-kind.scale}") for each in values.tolist()], object)


def as_levels(column: pa.Array) -> tuple[pa.Array, NDArray[np.integer]]:
    """Each value once, and every row's index into them. That of a missing row is past the end."""
    if is_sortable(column.type) and not pa.types.is_decimal(column.type):
        values, is_present = present_values(column)
        encoded = pa.array(values).dictionary_encode()
        indices = encoded.indices.to_numpy()
        return encoded.dictionary, spread(indices, is_present, len(encoded.dictionary))
    encoded = column.dictionary_encode()
    indices = encoded.indices
    if indices.null_count:
        indices = indices.cast(pa.int32()).fill_null(len(encoded.dictionary))
    return encoded.dictionary, indices.to_numpy()


def spread(
    numbers: NDArray[np.integer], is_present: NDArray[np.bool] | None, for_missing: int
) -> NDArray[np.integer]:
    """A number for every row, from those of the rows that have a value."""
    if is_present is None:
        return numbers
    for_all = np.full(len(is_present), for_missing, numbers.dtype)
    for_all[is_present] = numbers
    return for_all


def _unscaled(column: pa.Array) -> Values:
    if not len(column):
        return np.zeros(0, np.int64)
    words = np.frombuffer(column.buffers()[1], np.int64, 2 * (column.offset + len(column)))
    low, high = words.reshape(-1, 2)[column.offset :].T
    if np.array_equal(high, low >> 63):
        return np.ascontiguousarray(low)
    return np.asarray(high.astype(object) << 64 | low.astype(np.uint64).astype(object))
