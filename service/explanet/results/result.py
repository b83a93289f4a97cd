"""The object that `explain` and `load` return."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, overload

import duckdb
import pyarrow as pa

from explanet.covers.population import Population, select_population
from explanet.model.description import Description
from explanet.model.errors import ExplanetError, ResultError, first_line
from explanet.model.options import ExplainOptions, ListOptions, Method, RankOptions, Teleport
from explanet.model.paths import PathLike
from explanet.model.row_options import AspectOptions, ContrastOptions, RowOptions
from explanet.model.sql import literal, query
from explanet.model.table import Table
from explanet.network.intervention import Intervention, run_intervention
from explanet.network.ranking import Ranker
from explanet.report.reader import Parameters
from explanet.results import export
from explanet.results.files import write_result
from explanet.results.findings import by_baseline, ordered, with_columns
from explanet.results.frames import as_frame
from explanet.results.subspaces import Question, answer, covering
from explanet.results.tables import store_ranking

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

Subgroup = int | str
"""A `subgroup_id`, or any SQL condition."""


class Result:
    """The tables of one run, and the questions that they answer."""

    def __init__(
        self,
        database: duckdb.DuckDBPyConnection,
        table: Table | Callable[[dict[str, Any]], Table] | None = None,
        population: Population | None = None,
    ) -> None:
        """`table` may be a function of the run, which is called when rows are first needed."""
        self._database, self._rows, self._population = database, table, population

    @cached_property
    def run(self) -> dict[str, Any]:
        """The latest row of `runs`."""
        [run] = self.arrow("FROM runs ORDER BY run_id DESC LIMIT 1").to_pylist()
        return dict(run)

    @property
    def options(self) -> ExplainOptions:
        if self.run["kind"] != "explain":
            raise ResultError(f"This result holds only {self.run['kind']}; it has no target.")
        return ExplainOptions.of(json.loads(self.run["options"]))

    @property
    def notes(self) -> list[str]:
        """Rows dropped, columns skipped, caps reached."""
        return list(self.run["notes"] or ())

    @property
    def drivers(self) -> "pd.DataFrame":
        """The few subgroups that together account for the deviation. There may be none."""
        return self.sql("FROM drivers")

    @property
    def subgroups(self) -> "pd.DataFrame":
        """Every node of the network."""
        return as_frame(self._subgroups())

    @property
    def look_alikes(self) -> "pd.DataFrame":
        """For each driver, the subgroups of which it explains at least half away."""
        return self.sql("FROM look_alikes")

    @property
    def aliases(self) -> "pd.DataFrame":
        """Other descriptions that select exactly the rows of a subgroup."""
        return self.sql("FROM aliases")

    @property
    def history(self) -> "pd.DataFrame":
        """The drivers of every run of a scheduled analysis."""
        return self.sql("FROM history ORDER BY run_id, rank")

    @property
    def changes(self) -> "pd.DataFrame":
        """The drivers that became new, gone, stronger or weaker in those runs, the latest first."""
        return self.sql("FROM changes ORDER BY run_id DESC, series_id")

    @property
    def source(self) -> duckdb.DuckDBPyRelation:
        """The typed table that was read. Predicates select their rows from it."""
        return self._source("`source`").database.sql("FROM source")

    def connection(self) -> duckdb.DuckDBPyConnection:
        """A new DuckDB connection to the result's tables, which are in memory."""
        return self._database.cursor()

    def sql(self, query: str, parameters: Parameters = ()) -> "pd.DataFrame":
        """Run a query on the result's tables."""
        return as_frame(self.arrow(query, parameters))

    def arrow(self, query: str, parameters: Parameters = ()) -> pa.Table:
        """Like `sql`, but as an Arrow table."""
        try:
            with self._database.cursor() as cursor:
                rows = cursor.sql(query, params=parameters or None)
                return pa.table({}) if rows is None else rows.to_arrow_table()
        except duckdb.Error as error:
            raise ResultError(f"The query failed: {first_line(error)}") from None

    def findings(self, method: Method = "drivers", top: int | None = None) -> "pd.DataFrame":
        """The best subgroups by one of the methods, best first."""
        return as_frame(self.findings_arrow(method, top))

    def findings_arrow(self, method: Method = "drivers", top: int | None = None) -> pa.Table:
        """Like `findings`, but as an Arrow table."""
        top = ListOptions.of({"method": method, "top": top}).top
        match method:
            case "drivers":
                found = self.arrow("FROM drivers")
            case "seeds":
                found = self._seeds(k=top) if (top or 0) > self.options.k else self._subgroups()
                found = ordered(found, "seed_rank")
            case "gap" | "greedy-wracc":
                population = self._with_source(method)
                found = by_baseline(population, self._subgroups(), method, top or self.options.k)
            case _:
                found = ordered(self._subgroups(), method)
        return found[:top]

    def explainers(self, subgroup: Subgroup) -> "pd.DataFrame":
        """What is left of a subgroup's deviation with each driver held fixed, the best first.

        Without the source, this answers for stored subgroups, and for drivers with an edge.
        """
        return as_frame(self.explainers_arrow(subgroup))

    def explainers_arrow(self, subgroup: Subgroup) -> pa.Table:
        """Like `explainers`, but as an Arrow table."""
        stored = self.arrow(
            query("explainers"), [0 if isinstance(subgroup, str) else self._id(subgroup)]
        )
        if not isinstance(subgroup, str) and self._table_if_kept is None:
            return stored
        explained, rows = self._description(subgroup), []
        for driver in self.arrow("SELECT rank, subgroup_id FROM drivers").to_pylist():
            by = self._description(driver["subgroup_id"])
            removal = run_intervention(self._with_source("explainers"), explained, by)
            known = {
                "rank": driver["rank"],
                "driver_id": driver["subgroup_id"],
                "driver": removal.by,
            }
            rows.append(known | vars(removal))
        rows.sort(key=lambda row: -(row["explained_away"] or 0))
        return pa.Table.from_pylist(rows, stored.schema)

    def intervene(self, subgroup: Subgroup, by: Subgroup | None = None) -> Intervention:
        """What removing the rows of `by`, or else of all drivers, does to `subgroup`."""
        population = self._with_source("intervene")
        removed = self.arrow("FROM drivers")["subgroup_id"].to_pylist() if by is None else [by]
        removal = run_intervention(population, *map(self._description, [subgroup, *removed]))
        return replace(removal, by="any driver holds") if by is None else removal

    def rows(self, subgroup: Subgroup) -> "pd.DataFrame":
        """A subgroup's rows of the source."""
        return as_frame(self._with_source("rows").rows_of(self._description(subgroup)))

    def drivers_of(self, row: int | None = None, **which: Any) -> "pd.DataFrame":
        """The drivers that cover one row, given by position, `key` or `values`."""
        return as_frame(self.drivers_of_arrow(RowOptions.of({"row": row, **which})))

    def drivers_of_arrow(self, row: RowOptions) -> pa.Table:
        """Like `drivers_of`, but as an Arrow table."""
        drivers = self.arrow("FROM drivers")
        descriptions = [self._description(each) for each in drivers["subgroup_id"].to_pylist()]
        holds = covering(self._source("`drivers_of`"), descriptions, row)
        return drivers.filter(pa.array(holds, pa.bool_()))

    def outlying_aspects(
        self, row: int | Sequence[int] | None = None, **options: Any
    ) -> "pd.DataFrame":
        """As `explanet.outlying_aspects`, but `among` may be a `subgroup_id`. It is stored."""
        return as_frame(*self.ask(AspectOptions, {"row": row, **options}))

    def contrast_subspaces(
        self, row: int | Sequence[int] | None = None, **options: Any
    ) -> "pd.DataFrame":
        """As `explanet.contrast_subspaces`, but `subgroup` may be a `subgroup_id`.

        With no class given, a Boolean target's positive rows are it. Answers are stored.
        """
        return as_frame(*self.ask(ContrastOptions, {"row": row, **options}))

    def ask(self, kind: type[Question], options: Mapping[str, Any]) -> tuple[pa.Table, list[str]]:
        """Either question about a row: its answers and notes. The run's target is left out."""
        given = {name: value for name, value in options.items() if value is not None}
        for name in given.keys() & {"among", "subgroup"}:
            given[name] = self._description(given[name]).sql
        if self.run["kind"] == "explain":
            run = self.options
            given = {"ignore": () if "columns" in given else (run.target, *run.ignore)} | given
            if (
                kind is ContrastOptions
                and self.run["is_boolean"]
                and not given.keys() & {"label", "subgroup"}
            ):
                positive = self._with_source("contrast_subspaces").target.positive
                given = {"label": run.target, "positive": positive and positive.operands[0]} | given
        with self._database.cursor() as cursor:
            return answer(cursor, self._source("a question about a row"), kind.of(given))

    def label_sql(self) -> str:
        """A SQL expression that names each source row's highest-ranked driver, or is NULL."""
        drivers = self.arrow("SELECT predicate, description FROM drivers").to_pylist()
        cases = [f"WHEN {row['predicate']} THEN {literal(row['description'])}" for row in drivers]
        return f"CASE {' '.join(cases)} END" if cases else "CAST(NULL AS VARCHAR)"

    def rank(self, alpha: float | None = None, teleport: Teleport | None = None) -> "pd.DataFrame":
        """The subgroups by falling PageRank. What is not given is as in the run."""
        options = self._changed_options(alpha=alpha, teleport=teleport)
        scores = self._ranker.pagerank(options.alpha, options.teleport)
        return as_frame(ordered(with_columns(self._subgroups(), scores), "pagerank"))

    def seeds(self, k: int | None = None, seed: int | None = None) -> "pd.DataFrame":
        """The `k` subgroups that between them explain the most others, in the order selected."""
        return as_frame(ordered(self._seeds(k=k, seed=seed), "seed_rank"))

    def rerank(self, **options: Any) -> None:
        """Store new PageRank and seeds in `subgroups`. The options are those of `RankOptions`."""
        store_ranking(self._database, self._ranker, self._changed_options(**options))
        del self.run

    def to_networkx(self, edges_per_node: int | None = None) -> "nx.DiGraph":
        """The network, with an edge from each subgroup to all, or its strongest, explainers."""
        return export.to_networkx(self, edges_per_node)

    def to_graphml(self, path: PathLike, edges_per_node: int | None = None) -> None:
        """Write that network for tools such as Gephi and Cytoscape."""
        export.write_graphml(self.to_networkx(edges_per_node), path)

    def to_csv(self, path: PathLike, method: Method = "drivers", top: int | None = None) -> None:
        """Write the findings for a spreadsheet, which will run none of their text as a formula."""
        export.write_csv(self.findings_arrow(method, top), path)

    def save(self, path: PathLike) -> None:
        """Write a DuckDB file. It replaces an earlier result, but no other file."""
        with self._database.cursor() as cursor:
            write_result(cursor, path)

    @overload
    def report(self, path: None = None) -> str: ...
    @overload
    def report(self, path: PathLike) -> None: ...
    def report(self, path: PathLike | None = None) -> str | None:
        """Write the explorer as one offline HTML file, or return its text.

        It replaces an earlier report, but no other file.
        """
        from explanet.report.explorer import offline_page
        from explanet.results.reports import write_report

        if path is None:
            return offline_page(self, self._table_to_plot)
        write_report(self, self._table_to_plot, path)
        return None

    def _repr_html_(self) -> str:
        from explanet.report.explorer import notebook_frame

        return notebook_frame(self, self._table_to_plot)

    def __repr__(self) -> str:
        from explanet.report.text import summary

        return summary(self)

    @cached_property
    def _table(self) -> Table | None:
        return self._rows(self.run) if callable(self._rows) else self._rows

    @property
    def _table_if_kept(self) -> Table | None:
        """A workspace prunes the rows of old runs, and a source may have moved on."""
        try:
            return self._table
        except ExplanetError:
            return None

    @property
    def _table_to_plot(self) -> Table | None:
        """Only answers about rows are drawn with points from the source."""
        has_answers = self.arrow("FROM outlying_aspects LIMIT 1") or self.arrow(
            "FROM contrast_subspaces LIMIT 1"
        )
        return self._table_if_kept if has_answers else None

    @property
    def _ranker(self) -> Ranker:
        return Ranker(self._database.cursor())

    def _subgroups(self) -> pa.Table:
        return self.arrow("FROM subgroups ORDER BY subgroup_id")

    def _seeds(self, **given: int | None) -> pa.Table:
        options = self._changed_options(**given)
        return with_columns(self._subgroups(), self._ranker.seeds(options.k, options.seed))

    def _changed_options(self, **given: object) -> ExplainOptions:
        return self.options.model_copy(update=RankOptions.of(given).model_dump(exclude_unset=True))

    def _source(self, purpose: str) -> Table:
        if self._table is None:
            raise ResultError(
                f"A result file holds no rows, and they are needed for {purpose}. "
                "Open it with explanet.load(path, source=...), or give --source."
            )
        return self._table

    def _with_source(self, verb: str) -> Population:
        self._population = self._population or select_population(
            self._source(f"`{verb}`"), self.options
        )
        return self._population

    def _id(self, subgroup: object) -> int:
        if not isinstance(subgroup, Integral):
            raise ResultError(f"Name a subgroup by its id or by a condition, not {subgroup!r:.60}.")
        if not self.arrow("FROM subgroups WHERE subgroup_id = ?", [int(subgroup)]):
            raise ResultError(f"There is no subgroup with the id {subgroup}.")
        return int(subgroup)

    def _description(self, subgroup: Subgroup) -> Description:
        from explanet.covers.parsing import parse_description

        if not isinstance(subgroup, str):
            stored = "SELECT predicate FROM subgroups WHERE subgroup_id = ?"
            subgroup = self.arrow(stored, [self._id(subgroup)])[0][0].as_py()
        # Even stored predicates are parsed, since a file can come from anyone.
        return parse_description(str(subgroup), self._source("a subgroup's condition"))
