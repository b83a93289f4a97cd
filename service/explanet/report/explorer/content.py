"""All that the page shows of a result, ready to be written as JSON."""

import math
from datetime import UTC, datetime
from typing import Any

from explanet.model.options import MAX_CANDIDATES, MAX_DRIVERS
from explanet.model.sql import query
from explanet.model.table import Table
from explanet.report.explorer.answers import questions
from explanet.report.explorer.network import network
from explanet.report.phrases import Phrases, Row
from explanet.report.reader import Reader

MAX_SUBGROUPS = MAX_CANDIDATES + MAX_DRIVERS
_LOOK_ALIKES_SHOWN = 2
_RUNS_SHOWN = 200
_RUN_COLUMNS = (
    "run_id", "kind", "finished_at", "source", "population", "target", "is_boolean", "direction",
    "rows", "mean", "sd",
)  # fmt: skip


def payload(
    result: Reader, source: Table | None = None, most: int = MAX_SUBGROUPS
) -> dict[str, Any]:
    """The page's data, with at most `most` subgroups.

    Only with the `source` does it hold any points to plot beside a row that was asked about.
    """
    run = result.run
    data = {"run": {name: run[name] for name in _RUN_COLUMNS}, "notes": run["notes"] or []}
    data |= questions(result, source, most)
    if run["kind"] == "explain":
        data |= _findings(result) | _past(result)
    ready: dict[str, Any] = _json_ready(data)
    return ready | network(result, most) if run["kind"] == "explain" else ready


def _findings(result: Reader) -> dict[str, Any]:
    run, words = result.run, Phrases.of(result)
    significance = result.options.significance
    limits = {"most": _LOOK_ALIKES_SHOWN, "significance": significance}
    look_alikes = result.arrow(query("telling_look_alikes"), limits).to_pylist()
    drivers = []
    for driver in result.arrow("FROM drivers").to_pylist():
        figures = "rank", "description", "size", "share", "mean", "effect", "explained_share"
        drivers.append(
            {name: driver[name] for name in (*figures, "variance_share")}
            | {
                "id": driver["subgroup_id"],
                "interval": _interval(run, driver),
                "effect_words": words.effect(driver),
                "caveat": words.caveat(driver, run),
                "look_alikes": [
                    {"id": each["subgroup_id"], "words": words.look_alike(each)}
                    for each in look_alikes
                    if each["rank"] == driver["rank"]
                ],
            }
        )
    return {
        "headline": words.headline(run),
        "nothing": None if drivers else words.nothing(result),
        "resolution": words.resolution,
        "significance": significance,
        "drivers": drivers,
    }


def _interval(run: Row, subgroup: Row) -> tuple[float, float]:
    """95% for the subgroup's mean. That of a rate is Wilson's, which keeps a width at 0 and 1."""
    z, size, mean = 1.96, subgroup["size"], subgroup["mean"]
    if not run["is_boolean"]:
        margin = z * subgroup["sd"] / math.sqrt(max(size - 1, 1))
        return mean - margin, mean + margin
    centre = (size * mean + z**2 / 2) / (size + z**2)
    margin = z * math.sqrt(size * mean * (1 - mean) + z**2 / 4) / (size + z**2)
    return centre - margin, centre + margin


def _past(result: Reader) -> dict[str, Any]:
    since = [result.run["run_id"] - _RUNS_SHOWN]
    tables = {
        name: result.arrow(f"FROM {name} WHERE run_id > ? ORDER BY run_id, series_id", since)
        for name in ("history", "changes")
    }
    return {name: rows.to_pylist() for name, rows in tables.items() if rows}


def _json_ready(value: Any) -> Any:
    match value:
        case dict():
            return {name: _json_ready(each) for name, each in value.items()}
        case list() | tuple():
            return [_json_ready(each) for each in value]
        case datetime():
            return value.replace(tzinfo=UTC).isoformat(timespec="seconds")
        case float() if not math.isfinite(value):
            return None
    return value
