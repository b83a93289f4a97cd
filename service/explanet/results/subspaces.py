"""Answers about single rows, as a result stores them."""

from collections.abc import Sequence
from typing import Literal

import duckdb
import pyarrow as pa

from explanet.model.description import Description
from explanet.model.errors import OptionError
from explanet.model.row_options import AspectOptions, ContrastOptions, RowOptions
from explanet.model.table import Table
from explanet.results.schema import insert
from explanet.subspaces.ask_aspects import outlying_aspects
from explanet.subspaces.ask_contrast import contrast_subspaces
from explanet.subspaces.rows import find_rows

Question = AspectOptions | ContrastOptions
AnswerTable = Literal["outlying_aspects", "contrast_subspaces"]

_COMPARISON = {"outlying_aspects": "among", "contrast_subspaces": "like_predicate"}


def table_for(question: Question) -> AnswerTable:
    return "outlying_aspects" if isinstance(question, AspectOptions) else "contrast_subspaces"


def answer(
    database: duckdb.DuckDBPyConnection, table: Table, question: Question
) -> tuple[pa.Table, list[str]]:
    """The answers, which are also stored, and their notes."""
    if isinstance(question, AspectOptions):
        records, notes = outlying_aspects(table, question)
    else:
        records, notes = contrast_subspaces(table, question)
    name = table_for(question)
    found = pa.Table.from_pylist(
        records, database.sql(f"FROM {name} LIMIT 0").to_arrow_table().schema
    )
    store(database, name, found)
    return found, notes


def store(database: duckdb.DuckDBPyConnection, name: AnswerTable, found: pa.Table) -> None:
    """The answers replace stored ones to the same question."""
    database.register("asked", found)
    database.execute(
        f'DELETE FROM {name} AS old USING asked WHERE old."row" IS NOT DISTINCT FROM asked."row" '
        f"AND old.{_COMPARISON[name]} = asked.{_COMPARISON[name]}"
    ).fetchall()
    database.unregister("asked")
    insert(database, name, found)


def covering(table: Table, descriptions: Sequence[Description], row: RowOptions) -> list[bool]:
    """Which of the subgroups hold the row."""
    found = find_rows(table, row)
    if len(found.positions or [None]) != 1:
        raise OptionError("Name one row, with --row, --key or --values.")
    tests = [f"({each.sql}) IS TRUE" for each in descriptions]
    return [holds[0].as_py() for holds in found.evaluate(tests)] if tests else []
