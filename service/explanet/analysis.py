"""The public verbs."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from explanet.covers.measures import measures, nullable
from explanet.covers.moments import means_of
from explanet.covers.population import select_population
from explanet.covers.selection import Selection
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
from explanet.model.row_options import AspectOptions, ContrastOptions
from explanet.model.table import Table
from explanet.network.edges import write_edges
from explanet.network.intervention import Intervention, run_intervention
from explanet.network.ranking import Ranker
from explanet.results import tables
from explanet.results.files import read_result
from explanet.results.frames import as_frame
from explanet.results.result import Result
from explanet.results.schema import empty_result
from explanet.results.subspaces import Question, answer, table_for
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

    database = empty_result()
    sums = write_edges(database, population, nodes, options.engine)
    figures = measures(metric, nodes, sums.sizes, sums.totals, sums.means)
    figures["sd"] = nullable(sums.standard_deviations)
    figures["p_value"] = nullable(p_values(population, sums.sizes, sums.totals, candidates.costs))
    tables.write_subgroups(database, nodes, figures, candidates.aliases)
    driver_ids = [nodes.index(rule.description) + 1 for rule in drivers.rules]
    tables.write_drivers(database, driver_ids, drivers.figures)
    notes = [*population.notes, *candidates.notes, *drivers.notes]
    if empty := [each for each, size in zip(nodes, sums.sizes, strict=True) if not size]:
        notes.append(f"No row meets {listing(empty, most=3)}.")
    tables.write_run(database, table, started_at, notes, tables.explain_details(population))
    tables.store_ranking(database, Ranker(database), options)
    return Result(database, table, population)


def mine(source: Source, target: str, **options: Any) -> "pd.DataFrame":
    """The exact `top` subgroups by WRAcc, look-alikes and all. `attrs["notes"]` holds the notes.

    The options are those of `MineOptions`.
    """
    settings = MineOptions.of({"target": target, **options})
    population = select_population(read(source, settings), settings)
    descriptions, sizes, totals, notes = top_subgroups(population, settings)
    means = means_of(population, descriptions, sizes, totals)
    found = measures(population.metric, descriptions, sizes, totals, means)
    return as_frame(pa.table(found), [*population.notes, *notes])


def intervene(source: Source, target: str, subgroup: str, by: str, **options: Any) -> Intervention:
    """What removing the rows of `by` does to the deviation of `subgroup`, with no search.

    The options are those of `MetricOptions`.
    """
    from explanet.covers.parsing import parse_descriptions

    settings = MetricOptions.of({"target": target, **options})
    population = select_population(read(source, settings), settings)
    return run_intervention(population, *parse_descriptions([subgroup, by], population.table))


def outlying_aspects(
    source: Source, row: int | Sequence[int] | None = None, **options: Any
) -> "pd.DataFrame":
    """The sets of columns in which a row is most unusual, best first; or those of every row.

    The options are those of `AspectOptions`. `attrs["notes"]` holds the notes.
    """
    question = AspectOptions.of({"row": row, **options})
    result, answers = question_table(read(source, question), question)
    return as_frame(answers, result.notes)


def contrast_subspaces(
    source: Source, row: int | Sequence[int] | None = None, **options: Any
) -> "pd.DataFrame":
    """The sets of columns in which a row is most like one class and least like the rest.

    The options are those of `ContrastOptions`. `attrs["notes"]` holds the notes.
    """
    question = ContrastOptions.of({"row": row, **options})
    result, answers = question_table(read(source, question), question)
    return as_frame(answers, result.notes)


def question_table(table: Table, question: Question) -> tuple[Result, pa.Table]:
    """A result that holds just the answers to one question, and those answers."""
    started_at, database = tables.now(), empty_result()
    answers, notes = answer(database, table, question)
    details = {
        "kind": table_for(question),
        "options": question.model_dump_json(),
        "population": "TRUE",
        "rows": Selection.everything(table).rows,
    }
    tables.write_run(database, table, started_at, notes, details)
    return Result(database, table), answers


def inspect(source: Source, **options: Any) -> "pd.DataFrame":
    """Each column's type and role, and the reason for the role. `attrs["notes"]` holds the notes.

    The options are those of `ColumnOptions`.
    """
    settings = ColumnOptions.of(options)
    table = read(source, settings)
    return as_frame(describe_columns(table, settings), table.notes)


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
        read_options = {
            name: value
            for name, value in json.loads(stored.run["options"]).items()
            if name in ReadOptions.model_fields
        }
    return Result(database, rows_of_run(stored.run, source, SourceOptions.of(read_options)))


def rows_of_run(run: Mapping[str, Any], source: Source, options: ReadOptions) -> Table:
    """The source, if it still holds the rows that the run was computed from."""
    table = read(source, options)
    if fingerprint(table) != run["fingerprint"]:
        raise ResultError(
            f"The rows of {table.name} are not those that the result was computed from. "
            "Compute it again, or load it without a source."
        )
    return table


def run_on(table: Table, options: ExplainOptions | AspectOptions) -> Result:
    if isinstance(options, ExplainOptions):
        return explain_table(table, options)
    return question_table(table, options)[0]


def read(source: Source, options: ReadOptions) -> Table:
    report("Reading")
    return open_table(source, options)
