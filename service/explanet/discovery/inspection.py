"""The roles of a table's columns, as a table."""

import pyarrow as pa

from explanet.covers.selection import Selection
from explanet.discovery.columns import Profile, profile_columns
from explanet.model.options import ColumnOptions
from explanet.model.table import Table


def describe_columns(table: Table, options: ColumnOptions) -> pa.Table:
    everything = Selection.everything(table)
    with table.scanning():
        [present] = table.database.execute("SELECT count(COLUMNS(*)) FROM source").fetchall()
    described = {
        column: _row(table, Profile(column, "skipped", "as asked"), everything.rows - count)
        for column, count in zip(table.types, present, strict=True)
    }
    for profile in profile_columns(everything, None, options):
        described[profile.column] = _row(table, profile, described[profile.column]["missing"])
    return pa.Table.from_pylist(list(described.values()))


def _row(table: Table, profile: Profile, nulls: object) -> dict[str, object]:
    axes = profile.axes
    parts = "".join(f", {axis.field.part}" for axis in axes[1:])
    return {
        "column": profile.column,
        "type": str(table.types[profile.column]).partition("('")[0],
        "role": profile.role,
        "reason": profile.reason + (f"; gives ranges{parts}" if parts else ""),
        "missing": axes[0].missing if axes else nulls,
    }
