"""The object that `explain` and `load` return."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import duckdb
import pyarrow as pa

from explanet.covers.population import Population
from explanet.model.description import Description
from explanet.model.errors import ResultError, first_line
from explanet.model.options import ExplainOptions, Method, RankOptions, Teleport
from explanet.network.intervention import Intervention, run_intervention
from explanet.network.ranking import Ranker
from explanet.results import export
from explanet.results.files import PathLike, write_result
from explanet.results.findings import findings, ordered, with_columns
from explanet.results.tables import store_ranking
from explanet.results.text import summary

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Subgroup = int | str
"""A `subgroup_id`, or any SQL condition."""


class Result:
    """The tables of one run, and the questions that they answer."""

    def __init__(
        self, database: duckdb.DuckDBPyConnection, population: Population | None = None
    ) -> None:
        self._database = database
        self._population = population

    @cached_property
    def run(self) -> dict[str, Any]:
        """The latest row of `runs`."""
        [run] = self.arrow("FROM runs ORDER BY run_id DESC LIMIT 1").to_pylist()
        return dict(run)

    @cached_property
    def options(self) -> ExplainOptions:
        return ExplainOptions.of(json.loads(self.run["options"]))

    @property
    def notes(self) -> list[str]:
        """Rows dropped, columns skipped, caps reached."""
        return list(self.run["notes"] or ())

    @property
    def subgroups(self) -> "pd.DataFrame":
        """Every node of the network."""
        return self.sql("FROM subgroups ORDER BY subgroup_id")

    @property
    def source(self) -> duckdb.DuckDBPyRelation:
        """The typed table that was read. Predicates select their rows from it."""
        return self._with_source("source").table.database.sql("FROM source")

    def sql(self, query: str, parameters: Sequence[object] = ()) -> "pd.DataFrame":
        """Run a query on the result's tables."""
        return as_frame(self.arrow(query, parameters))

    def arrow(self, query: str, parameters: Sequence[object] = ()) -> pa.Table:
        """Like `sql`, but as an Arrow table."""
        try:
            with self._database.cursor() as cursor:
                rows = cursor.sql(query, params=parameters or None)
                return pa.table({}) if rows is None else rows.to_arrow_table()
        except duckdb.Error as error:
            raise ResultError(f"The query failed: {first_line(error)}") from None

    def findings(self, method: Method = "seeds", top: int | None = None) -> "pd.DataFrame":
        """The best subgroups by one of the methods, best first."""
        return as_frame(findings(self, method, top))

    def rank(self, alpha: float | None = None, teleport: Teleport | None = None) -> "pd.DataFrame":
        """The subgroups by falling PageRank. What is not given is as in the run."""
        options = self._rank_options(alpha=alpha, teleport=teleport)
        scores = self._ranker.pagerank(options.alpha, options.teleport)
        return as_frame(ordered(self._subgroups_with(scores), "pagerank"))

    def seeds(self, k: int | None = None, seed: int | None = None) -> "pd.DataFrame":
        """The `k` subgroups that between them explain the most others, in the order selected."""
        options = self._rank_options(k=k, seed=seed)
        scores = self._ranker.seeds(options.k, options.seed)
        return as_frame(ordered(self._subgroups_with(scores), "seeds"))

    def rerank(self, **options: Any) -> None:
        """Store new PageRank and seeds in `subgroups`. The options are those of `RankOptions`."""
        given = {name: value for name, value in options.items() if value is not None}
        settings = self.options.model_copy(
            update=RankOptions.of(given).model_dump(include=set(given))
        )
        store_ranking(self._database, self._ranker, settings)
        del self.run, self.options

    def intervene(self, subgroup: Subgroup, by: Subgroup) -> Intervention:
        """What removing the rows of `by` does to the deviation of `subgroup`."""
        population = self._with_source("intervene")
        return run_intervention(population, self._description(subgroup), self._description(by))

    def rows(self, subgroup: Subgroup) -> "pd.DataFrame":
        """A subgroup's rows of the source."""
        population = self._with_source("rows")
        return as_frame(population.rows_of(self._description(subgroup)))

    def to_networkx(self, edges_per_node: int | None = None) -> "nx.DiGraph":
        """The network, with an edge from each subgroup to all, or its strongest, explainers."""
        return export.to_networkx(self, edges_per_node)

    def to_graphml(self, path: PathLike, edges_per_node: int | None = None) -> None:
        """Write that network for tools such as Gephi and Cytoscape."""
        export.write_graphml(self.to_networkx(edges_per_node), path)

    def save(self, path: PathLike) -> None:
        """Write a DuckDB file. It replaces an earlier result, but no other file."""
        with self._database.cursor() as cursor:
            write_result(cursor, path)

    def __repr__(self) -> str:
        return summary(self)

    @cached_property
    def _ranker(self) -> Ranker:
        return Ranker(self._database.cursor())

    def _rank_options(self, **given: object) -> RankOptions:
        stored = self.options.model_dump(include=set(given))
        return RankOptions.of(
            stored | {name: value for name, value in given.items() if value is not None}
        )

    def _subgroups_with(self, scores: dict[str, pa.Array]) -> pa.Table:
        return with_columns(self.arrow("FROM subgroups ORDER BY subgroup_id"), scores)

    def _with_source(self, verb: str) -> Population:
        if self._population is None:
            raise ResultError(
                f"`{verb}` needs the rows, and a result file holds none. "
                "Open it with explanet.load(path, source=...)."
            )
        return self._population

    def _description(self, subgroup: Subgroup) -> Description:
        from explanet.covers.parsing import parse_description

        if not isinstance(subgroup, str):
            stored = self.arrow(
                "SELECT predicate FROM subgroups WHERE subgroup_id = ?", [int(subgroup)]
            )
            if not len(stored):
                raise ResultError(f"There is no subgroup with the id {subgroup}.")
            subgroup = str(stored[0][0])
        # Even stored predicates are parsed, since a file can come from anyone.
        return parse_description(subgroup, self._with_source("a predicate").table)


def as_frame(table: pa.Table) -> "pd.DataFrame":
    """Whole numbers stay whole, also beside NULLs."""
    import pandas as pd

    frame: pd.DataFrame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_integer(column.type) and column.null_count:
            frame[name] = pd.array(column.to_pylist(), "Int64")
    return frame
