"""Follow each driver from run to run, and say which are new, gone, stronger or weaker."""

from collections.abc import Sequence
from itertools import count

import duckdb
import numpy as np
import pyarrow as pa

from explanet.covers.parsing import parse_description
from explanet.model.description import Description
from explanet.model.sql import query
from explanet.model.table import Table
from explanet.results.schema import insert
from explanet.workspace.refits import Refits, Row, still_parsed

# Jaccard's index, on today's rows, from which two descriptions are one driver. Less will do
# where they test the same columns.
_SAME_ROWS, _SAME_ROWS_AND_COLUMNS = 0.7, 0.5
_NOTABLE_CHANGE = 0.1
_METRIC = ("kind", "target_sql", "direction")


def continue_history(
    database: duckdb.DuckDBPyConnection, table: Table, earlier: dict[str, pa.Table], digest: str
) -> None:
    """Make a fresh result the next run after the `runs`, `history` and `changes` given."""
    last = earlier["runs"].slice(len(earlier["runs"]) - 1).to_pylist()[0] if earlier else None
    database.execute(
        "UPDATE runs SET run_id = ?, definition = ?", [last["run_id"] + 1 if last else 1, digest]
    ).fetchall()
    [run] = _rows(database, "FROM runs")
    _put_before(database, earlier)

    drivers, series = _rows(database, "FROM drivers"), _rows(database, query("series"))
    current = [each for each in series if last and each["run_id"] == last["run_id"]]
    is_comparable = last is not None and all(run[name] == last[name] for name in _METRIC)
    matches = _matches(table, run["population"], drivers, current) if is_comparable else {}
    # A driver that comes back under the same description takes up its old series.
    dormant = {each["key"]: each for each in series if is_comparable and each not in current}
    unused_ids = count(max((each["series_id"] for each in series), default=0) + 1)

    stamp = {"run_id": run["run_id"], "finished_at": run["finished_at"]}
    history = []
    for index, driver in enumerate(drivers):
        known = matches.get(index) or dormant.get(driver["key"])
        series_id = known["series_id"] if known else next(unused_ids)
        history.append(driver | stamp | {"series_id": series_id, "overall_mean": run["mean"]})

    new = [row for index, row in enumerate(history) if last and index not in matches]
    gone = [each for each in current if each not in matches.values()]
    moved = [
        (history[index], before, change)
        for index, before in matches.items()
        if (change := _change(history[index]["effect"], before))
    ]
    if is_comparable and last and last["definition"] == digest:
        refits = Refits(table, run, history, _rows(database, "FROM history"))

        def like_for_like(before: Row) -> str | None:
            return _change(refits.effect(before["anchor"]["run_id"], before["series_id"]), before)

        new = refits.new_among(new)
        gone = [each for each in gone if like_for_like(each) == "weaker"]
        moved = [
            (row, then, change) for row, then, change in moved if like_for_like(then) == change
        ]

    changes = [row | {"change": "new"} for row in new]
    changes += [row | {"change": change} | _as_previous(before) for row, before, change in moved]
    for each in gone:
        named = {"series_id": each["series_id"], "description": each["description"]}
        changes.append(stamp | named | {"change": "gone"} | _as_previous(each))
    for name, rows in (("history", history), ("changes", changes)):
        schema = database.sql(f"FROM {name} LIMIT 0").to_arrow_table().schema
        insert(database, name, pa.Table.from_pylist(rows, schema))


def _rows(database: duckdb.DuckDBPyConnection, sql: str) -> list[Row]:
    return list(database.sql(sql).to_arrow_table().to_pylist())


def _put_before(database: duckdb.DuckDBPyConnection, earlier: dict[str, pa.Table]) -> None:
    latest = database.sql("FROM runs").to_arrow_table()
    database.execute("DELETE FROM runs").fetchall()
    for name, rows in (*earlier.items(), ("runs", latest)):
        insert(database, name, rows)


def _change(effect: float, before: Row) -> str | None:
    """Held against the driver's last change and not its last run, so that a slow drift shows."""
    then = before["anchor"]
    is_small = abs(effect - then["effect"]) <= _NOTABLE_CHANGE * abs(then["effect"])
    if is_small or then["effect_low"] <= effect <= then["effect_high"]:
        return None
    return "stronger" if effect / then["effect"] > 1 else "weaker"


def _as_previous(before: Row) -> Row:
    return {
        f"previous_{name}": before["anchor"][name] for name in ("description", "effect", "share")
    }


def _matches(
    table: Table, population: str, drivers: Sequence[Row], earlier: Sequence[Row]
) -> dict[int, Row]:
    """For the index of a driver, the earlier one that it continues. The closest pairs go first."""
    new = [parse_description(each["predicate"], table) for each in drivers]
    old = still_parsed(table, earlier)
    overlaps = _overlaps(table, population, [*new, *old.values()])
    pairs = [
        (-overlaps[ours, len(new) + place], ours, theirs)
        for ours, description in enumerate(new)
        for place, (theirs, other) in enumerate(old.items())
        if overlaps[ours, len(new) + place]
        >= (_SAME_ROWS_AND_COLUMNS if description.columns == other.columns else _SAME_ROWS)
    ]
    matched: dict[int, int] = {}
    for _, ours, theirs in sorted(pairs):
        if ours not in matched and theirs not in matched.values():
            matched[ours] = theirs
    by_series = {each["series_id"]: each for each in earlier}
    return {ours: by_series[theirs] for ours, theirs in matched.items()}


def _overlaps(table: Table, population: str, descriptions: Sequence[Description]) -> np.ndarray:
    """Jaccard's index for each pair, from a count of each pattern of membership."""
    if not descriptions:
        return np.zeros((0, 0))
    tests = ", ".join(f"({each.sql}) IS TRUE" for each in descriptions)
    with table.scanning():
        counted = f"SELECT count(*), {tests} FROM (FROM source WHERE {population}) GROUP BY ALL"
        cells = np.array(table.database.execute(counted).fetchall(), float)
    counts, members = cells[:, 0], cells[:, 1:]
    shared = members.T * counts @ members
    sizes = np.diag(shared)
    return np.asarray(shared / np.maximum(sizes[:, None] + sizes - shared, 1))
