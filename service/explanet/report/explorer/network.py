"""The part of the network that the page holds, column by column to keep it small."""

import math
from typing import Any

import pyarrow as pa

from explanet.model.sql import query
from explanet.model.table import new_database
from explanet.report.reader import Reader

_EDGES = 80_000
_EDGES_PER_KIND = 4
_ALIASES_PER_SUBGROUP = 10


def network(result: Reader, most: int) -> dict[str, Any]:
    subgroups = result.arrow(query("explorer_subgroups"), {"most": most})
    ids = subgroups["id"].to_pylist()
    edges = _edges(result, ids)
    aliases = result.arrow(query("explorer_aliases"), {"ids": ids, "each": _ALIASES_PER_SUBGROUP})
    # Means need their decimals however far they lie from zero. Other figures need four digits.
    decimals = 5 - math.floor(math.log10(result.run["sd"] or 1))
    places = {"mean": decimals, "explained_away": 3}
    places |= dict.fromkeys(("mean_after", "gap_after"), decimals - 1)
    return {
        "subgroup_count": result.arrow("SELECT count(*) FROM subgroups")[0][0].as_py(),
        "subgroups": _columns(subgroups, places),
        "edges": _columns(edges, places),
        "aliases": aliases.to_pydict(),
    }


def _edges(result: Reader, ids: list[int]) -> pa.Table:
    each = min(_EDGES_PER_KIND, max(1, _EDGES // 2 // max(len(ids), 1)))
    # In the result itself, the view would work out every one of millions of edges.
    with new_database() as part:
        part.register("edges", result.arrow(query("explorer_edges"), {"ids": ids, "others": each}))
        for name in "runs", "subgroups", "driver_effects":
            part.register(name, result.arrow(f"FROM {name}"))
        part.execute(query("result_views").format(removals=query("removals")))
        return part.sql(query("explorer_removals"), params={"drivers": each}).to_arrow_table()


def _columns(table: pa.Table, places: dict[str, int]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = table.to_pydict()
    for field in table.schema:
        if pa.types.is_floating(field.type):
            columns[field.name] = [
                _rounded(value, places.get(field.name)) for value in columns[field.name]
            ]
    return columns


def _rounded(value: float | None, places: int | None) -> float | None:
    if value is None or not math.isfinite(value):
        return None
    return float(f"{value:.4g}") if places is None else round(value, places)
