"""What each column is good for, judged by its type and its values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from explanet.covers.selection import PARTITION_ROWS, PARTITION_VALUES, Selection
from explanet.discovery.axis import Axis
from explanet.discovery.census import take_census
from explanet.discovery.orders import natural_order
from explanet.model.description import Field, Part
from explanet.model.errors import ColumnError, counted, listing
from explanet.model.metric import smallest_size
from explanet.model.options import ColumnOptions, Role
from explanet.model.table import Table
from explanet.model.types import MOMENTS, NUMBERS, has_time_zone, is_named_like_codes, kind_of
from explanet.sources.text_columns import written_as_text

MAX_LEVELS = 1_000
_PRESENCE_ONLY = "; only whether it is missing is used"
_AS_TEXT = {
    "numbers": "numbers stored as text; convert them in the source, as with pandas.to_numeric",
    "dates": "dates stored as text; convert them in the source, as with pandas.to_datetime",
}
# Up to this many numbers or dates do well enough as levels.
_FEW_LEVELS = 20
_ALL_RARE = "too many values, all of them rare"


@dataclass(frozen=True)
class Profile:
    """A column's role and the reason for it, with an axis for each field that it offers."""

    column: str
    role: Role
    reason: str
    axes: Sequence[Axis] = ()


def chosen_columns(table: Table, target: str | None, options: ColumnOptions) -> list[str]:
    """The columns that the user's options leave for descriptions."""
    wanted = table.types if options.columns is None else table.columns(options.columns)
    unwanted = {target, *table.columns(options.ignore)}
    columns = [column for column in table.types if column in wanted and column not in unwanted]
    if not columns:
        raise ColumnError(f'There is no column besides the target "{target}" to explain it by.')
    return columns


def profile_columns(
    rows: Selection, target: str | None, options: ColumnOptions, most_values: int | None = None
) -> list[Profile]:
    """Past `most_values` distinct ones, or about 130,000, a column's values share buckets."""
    table = rows.table
    roles = {table.column(name): role for name, role in options.roles.items()}
    columns = chosen_columns(table, target, options)
    min_size, profiles = smallest_size(rows.rows, options.min_support), []
    together = PARTITION_VALUES // min(rows.rows, PARTITION_ROWS)
    for start in range(0, len(columns), together):
        fields = {name: _fields(table, name) for name in columns[start : start + together]}
        everything = [field for own in fields.values() for field in own]
        axes = take_census(rows, everything, most=most_values)
        codes = [at for at, axis in enumerate(axes) if _needs_levels(table, axis, roles)]
        recounted = take_census(rows, [everything[at] for at in codes], by_level=True)
        for at, axis in zip(codes, recounted, strict=True):
            axes[at] = axis
        remaining = iter(axes)
        for column, own in fields.items():
            measured = [next(remaining) for _ in own]
            profiles.append(_profile(rows, column, measured, roles.get(column), min_size))
    return profiles


def skipped_notes(profiles: Sequence[Profile]) -> list[str]:
    """One note for each reason to skip a column, or to go without its ranges."""
    by_reason: dict[tuple[str, str], list[str]] = {}
    for profile in profiles:
        if profile.role == "skipped" or profile.reason.endswith(_PRESENCE_ONLY):
            by_reason.setdefault(("Skipped", profile.reason), []).append(profile.column)
        elif profile.reason in _AS_TEXT.values():
            by_reason.setdefault(("No ranges of", profile.reason), []).append(profile.column)
    return [f"{verb} {listing(columns)}: {why}." for (verb, why), columns in by_reason.items()]


def _needs_levels(table: Table, axis: Axis, roles: dict[str, Role]) -> bool:
    """Numbers that share buckets, but are to be told apart one by one."""
    column = axis.field.column
    if not axis.is_coarse or kind_of(table.types[column]) not in NUMBERS:
        return False
    if column in roles:
        return roles[column] == "categorical"
    return column in table.categories or (is_named_like_codes(column) and _is_whole(axis))


def _fields(table: Table, column: str) -> list[Field]:
    column_type = table.types[column]
    kind = kind_of(column_type)
    if kind is None:
        return []
    parts: dict[str, list[Part]] = {
        "date": ["weekday", "month"],
        "timestamp": ["weekday", "month", "hour"],
    }
    zone = table.time_zones.get(column, "UTC") if has_time_zone(column_type) else None
    return [Field(column), *(Field(column, part, zone) for part in parts.get(kind, ()))]


def _profile(
    rows: Selection, column: str, measured: list[Axis], wanted: Role | None, min_size: int
) -> Profile:
    table = rows.table
    if not measured:
        kind = table.types[column].id.upper()
        return Profile(column, "skipped", f"of type {kind}, which no condition can test")
    axis, *parts = measured
    if axis.width == 1 and not axis.others:
        return Profile(column, "skipped", "constant" if axis.named else "always missing")
    role, reason = (wanted, "as asked") if wanted else _role(table, axis, min_size)
    if role == "skipped" or not axis.named:
        if wanted == "skipped" or not min_size <= axis.missing <= rows.rows - min_size:
            return Profile(column, "skipped", reason if role == "skipped" else _ALL_RARE)
        only_presence = axis.with_levels(np.arange(0))
        return Profile(column, "categorical", reason + _PRESENCE_ONLY, [only_presence])
    recurring = [_as_part(part) for part in parts if _repeats(part, axis)]
    return Profile(column, role, reason, [_in_role(table, axis, role), *recurring])


def _role(table: Table, axis: Axis, min_size: int) -> tuple[Role, str]:
    column = axis.field.column
    kind, rows = kind_of(table.types[column]), int(axis.counts.sum()) + axis.others
    distinct = counted(axis.named, "distinct value")
    if axis.others or axis.is_coarse:
        distinct = "very many distinct values"
    if kind in MOMENTS:
        return "datetime", distinct
    if table.categories.get(column):
        return "ordered", "the source declares an order of its levels"
    if kind == "text" and not axis.others and (order := natural_order(axis.lows.tolist())):
        return "ordered", f'a scale from "{order[0]}" to "{order[-1]}"'
    is_number = kind in NUMBERS and column not in table.categories
    if is_number and not (is_named_like_codes(column) and _is_whole(axis)):
        return "numeric", distinct
    if is_number and _are_date_keys(axis):
        return "numeric", "dates written as yyyymmdd; as DATE they would give weekdays and months"
    held = None
    if kind == "text" and axis.named > _FEW_LEVELS:
        held = written_as_text(table.database, axis.lows.tolist())
        held = None if held == "numbers" and is_named_like_codes(column) else held
    is_sparse = axis.others or axis.named > MAX_LEVELS or (axis.named > rows / 5 and rows > 20)
    if not is_sparse or axis.counts.max(initial=0) >= max(min_size, 3):
        if held:
            return "categorical", _AS_TEXT[held]
        return "categorical", f"{distinct}, named like codes" if is_number else distinct
    if held:
        return "skipped", _AS_TEXT[held]
    if is_number:
        return "skipped", "named like an id, with only rare values; --roles COLUMN=numeric keeps it"
    is_unique = axis.named > rows / 2 or not axis.named
    return "skipped", "an id or free text" if is_unique else _ALL_RARE


def _are_date_keys(axis: Axis) -> bool:
    """Whether whole numbers are days such as 20240131, as a warehouse writes them."""
    if not (axis.named and 1800_00_00 < axis.lows[-1] < 1_0000_00_00):
        return False
    # Keys such as 0 and -1 stand for an unknown day.
    keys = axis.lows[axis.lows > 0].astype(np.int64)
    month, day = keys // 100 % 100, keys % 100
    is_day = (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)
    return bool(np.all(is_day & (keys > 1800_00_00)))


def _is_whole(axis: Axis) -> bool:
    return axis.lows.dtype.kind != "f" or bool(np.all(axis.lows == np.floor(axis.lows)))


def _in_role(table: Table, axis: Axis, role: Role) -> Axis:
    column = axis.field.column
    kind = kind_of(table.types[column])
    if (role == "numeric" and kind not in NUMBERS) or (role == "datetime") != (kind in MOMENTS):
        raise ColumnError(
            f'The column "{column}" is of type {table.types[column].id.upper()}, so it cannot be '
            f"{role}. Convert it in the source, or choose another role."
        )
    if role == "categorical":
        return axis
    declared = table.categories.get(column)
    if role == "ordered" and (declared or kind not in NUMBERS):
        places = {
            level: place
            for place, level in enumerate(declared or natural_order(axis.lows.tolist()) or ())
        }
        order = np.argsort([places.get(level, 0) for level in axis.lows.tolist()], kind="stable")
        return replace(axis.with_levels(order), is_ordered=True)
    return replace(axis, is_ordered=True, has_thresholds=True)


def _as_part(axis: Axis) -> Axis:
    is_ordered = axis.field.part != "weekday"
    return replace(axis, is_ordered=is_ordered, has_thresholds=is_ordered)


def _repeats(part: Axis, whole: Axis) -> bool:
    """Whether the moments span more than one cycle of the part. If not, ranges say it all."""
    days = {"hour": 1, "weekday": 7, "month": 365}[part.field.part or "hour"]
    return part.named > 1 and bool(whole.lows[-1] - whole.lows[0] >= np.timedelta64(days, "D"))
