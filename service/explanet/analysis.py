"""The public verbs."""

import os
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from explanet.covers.measures import measures, nullable
from explanet.covers.moments import means_of
from explanet.covers.population import select_population
from explanet.discovery.candidates import top_subgroups
from explanet.discovery.discovering import discover
from explanet.discovery.inspection import describe_columns
from explanet.discovery.significance import p_values
from explanet.model.errors import ResultError, listing
from explanet.model.options import (
    ColumnOptions,
    ExplainOptions,
    MetricOptions,
    MineOptions,
    SourceOptions,
)
from explanet.model.paths import PathLike
from explanet.model.progress import report
from explanet.model.reading import ReadOptions
from explanet.model.table import Table
from explanet.network.edges import write_edges
from explanet.network.intervention import Intervention, run_intervention
from explanet.network.ranking import Ranker
from explanet.results import tables
from explanet.results.files import read_result
from explanet.results.frames import as_frame
from explanet.results.result import Result
from explanet.sources import Source, fingerprint, open_table

if TYPE_CHECKING:
    import pandas as pd


def explain(source: Source, target: str, **options: Any) -> Result:
    """Find the segments of `source` in which the mean of `target` deviates, and relate them.

    The options are those of `ExplainOptions`.
    """
    settings = ExplainOptions.of({"target": target, **options})
    return explain_table(read(source, settings), settings)


def explain_table(table: Table, options: ExplainOptions) -> Result:
    started_at = tables.now()
    population = select_population(table, options)
    metric = population.metric
    candidates, drivers = discover(population, options)
    nodes = candidates.descriptions

    database = tables.empty_result()
    sums = write_edges(database, population, nodes, options.engine)
    figures = measures(metric, nodes, sums.sizes, sums.totals, sums.means)
    figures["sd"] = nullable(sums.standard_deviations)
    figures["p_value"] = nullable(
        p_values(metric, population.units, sums.sizes, sums.totals, candidates.costs)
    )
    tables.write_subgroups(database, nodes, figures, candidates.aliases)
    driver_ids = [nodes.index(rule.description) + 1 for rule in drivers.rules]
    tables.write_drivers(database, driver_ids, drivers.figures)
    notes = [*population.notes, *candidates.notes, *drivers.notes]
    if empty := [each for each, size in zip(nodes, sums.sizes, strict=True) if not size]:
        notes.append(f"No row meets {listing(empty, most=3)}.")
    tables.write_run(database, population, started_at, notes)
    tables.store_ranking(database, Ranker(database), options)
    return Result(database, population)


def mine(source: Source, target: str, **options: Any) -> "pd.DataFrame":
    """The exact `top` subgroups by WRAcc, look-alikes and all. `attrs["notes"]` holds the notes.

    The options are those of `MineOptions`.
    """
    settings = MineOptions.of({"target": target, **options})
    population = select_population(read(source, settings), settings)
    descriptions, sizes, totals, notes = top_subgroups(population, settings)
    means = means_of(population, descriptions, sizes, totals)
    found = as_frame(pa.table(measures(population.metric, descriptions, sizes, totals, means)))
    found.attrs["notes"] = [*population.notes, *notes]
    return found


def intervene(source: Source, target: str, subgroup: str, by: str, **options: Any) -> Intervention:
    """What removing the rows of `by` does to the deviation of `subgroup`, with no search.

    The options are those of `MetricOptions`.
    """
    from explanet.covers.parsing import parse_descriptions

    settings = MetricOptions.of({"target": target, **options})
    population = select_population(read(source, settings), settings)
    return run_intervention(population, *parse_descriptions([subgroup, by], population.table))


def inspect(source: Source, **options: Any) -> "pd.DataFrame":
    """Each column's type and role, and the reason for the role. `attrs["notes"]` holds the notes.

    The options are those of `ColumnOptions`.
    """
    settings = ColumnOptions.of(options)
    table = read(source, settings)
    described = as_frame(describe_columns(table, settings))
    described.attrs["notes"] = table.notes
    return described


def read_table(source: Source, **options: Any) -> duckdb.DuckDBPyRelation:
    """The typed table that every verb works on. The options are those of `ReadOptions`."""
    return read(source, SourceOptions.of(options)).database.sql("FROM source")


def load(path: PathLike, source: Source | None = None, **read_options: Any) -> Result:
    """Open a saved result. Only `intervene` and `rows` need `source`, the rows that it came from.

    A path is read with the run's options, unless others are given.
    """
    database = read_result(path)
    stored = Result(database)
    if source is None:
        return stored
    if not read_options and isinstance(source, str | os.PathLike):
        read_options = stored.options.model_dump(include=set(ReadOptions.model_fields))
    table = read(source, SourceOptions.of(read_options))
    if fingerprint(table) != stored.run["fingerprint"]:
        raise ResultError(
            f"The rows of {table.name} are not those that {path} was computed from. "
            "Run explain again, or load the result without a source."
        )
    return Result(database, select_population(table, stored.options))


def read(source: Source, options: ReadOptions) -> Table:
    report("Reading")
    return open_table(source, options)
