"""Filling the tables that describe a run and its subgroups."""

import json
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

import duckdb
import pyarrow as pa

from explanet.covers.population import Population
from explanet.model.description import Condition, Description, Term
from explanet.model.options import ExplainOptions
from explanet.model.progress import report
from explanet.model.table import Table
from explanet.model.version import VERSION
from explanet.network.ranking import Ranker
from explanet.results.schema import insert
from explanet.sources import fingerprint


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def write_run(
    database: duckdb.DuckDBPyConnection,
    table: Table,
    started_at: datetime,
    notes: Sequence[str],
    details: Mapping[str, object],
) -> None:
    run = {
        "run_id": 1,
        "started_at": started_at,
        "finished_at": now(),
        "source": table.name,
        "fingerprint": fingerprint(table),
        "versions": json.dumps({"explanet": VERSION, "duckdb": duckdb.__version__}),
        "notes": list(notes),
    }
    insert(database, "runs", pa.Table.from_pylist([run | dict(details)]))


def explain_details(population: Population) -> dict[str, object]:
    """The columns of `runs` that only a run with a target has."""
    return {
        "kind": "explain",
        "population": population.predicate,
        "target": str(population.target),
        "target_sql": population.target.sql,
        "is_boolean": population.target.positive is not None,
        "direction": "high" if population.scale.sign > 0 else "low",
        "rows": population.rows,
        "mean": population.metric.mean,
        "sd": population.metric.sd,
        "origin": population.origin,
    }


def store_ranking(
    database: duckdb.DuckDBPyConnection, ranker: Ranker, options: ExplainOptions
) -> None:
    """The last step of a run: fill in PageRank and seeds."""
    report("Ranking")
    scores = ranker.pagerank(options.alpha, options.teleport) | ranker.seeds(
        options.k, options.seed
    )
    ids = pa.arange(1, len(scores["pagerank"]) + 1)
    changes = ", ".join(f"{name} = scores.{name}" for name in scores)
    database.register("scores", pa.table({"id": ids, **scores}))
    database.execute(
        f"UPDATE subgroups SET {changes} FROM scores WHERE subgroup_id = id"
    ).fetchall()
    database.unregister("scores")
    database.execute(
        "UPDATE runs SET finished_at = ?, options = ? "
        "WHERE run_id = (SELECT max(run_id) FROM runs)",
        [now(), options.model_dump_json()],
    ).fetchall()


def write_subgroups(
    database: duckdb.DuckDBPyConnection,
    descriptions: Sequence[Description],
    figures: Mapping[str, pa.Array],
    aliases: Mapping[Description, Sequence[Description]],
) -> None:
    ids = pa.arange(1, len(descriptions) + 1)
    insert(database, "subgroups", pa.table({"subgroup_id": ids, **figures}))
    numbered = list(enumerate(descriptions, 1))
    conditions = [
        {"subgroup_id": id_, **_condition_row(term)}
        for id_, each in numbered
        for term in each.terms
    ]
    insert(database, "conditions", pa.Table.from_pylist(conditions))
    others = [
        {"subgroup_id": id_, "description": str(alias), "predicate": alias.sql}
        for id_, each in numbered
        for alias in aliases.get(each, ())
    ]
    insert(database, "aliases", pa.Table.from_pylist(others))


def write_drivers(
    database: duckdb.DuckDBPyConnection, ids: Sequence[int], figures: Mapping[str, pa.Array]
) -> None:
    ranks = range(1, len(ids) + 1)
    insert(database, "driver_effects", pa.table({"rank": ranks, "subgroup_id": ids, **figures}))


def _condition_row(term: Term) -> dict[str, object]:
    plain = term if isinstance(term, Condition) else None
    return {
        "column_name": term.columns[0] if len(term.columns) == 1 else None,
        "part": plain.field.part if plain else None,
        "operator": plain.operator if plain else "EXPRESSION",
        "operands": [str(operand) for operand in plain.operands] if plain else [],
        "predicate": term.sql,
    }
