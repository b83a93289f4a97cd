"""Write the reference pages from the code. `make docs` runs this, and a test checks the pages."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, get_args
from unittest.mock import Mock

import typer

import explanet
from explanet.cli import app
from explanet.cli.flags import declared_fields
from explanet.model.options import (
    ColumnOptions,
    ExplainOptions,
    MetricOptions,
    MineOptions,
    RankOptions,
)
from explanet.model.reading import ReadOptions
from explanet.model.row_options import AspectOptions, ContrastOptions
from explanet.model.schedule import Schedule
from explanet.results.schema import describe_views, empty_result
from explanet.server.app import create_app

Row = Sequence[str]

# The server and the command line call these. They are no promise to users.
INTERNAL = {"ask", "begin_refresh", "drivers_of_arrow", "due", "files_for"}


def table(headings: Row, rows: Iterable[Row]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def new_rows(headings: Row, rows: list[Row], seen: set[Row]) -> Iterator[str]:
    """A table of the rows that the page has not had yet, and the names of the others."""
    if new := [row for row in rows if row not in seen]:
        yield table(headings, new)
    if repeated := [row[0] for row in rows if row in seen]:
        yield f"As above: {', '.join(repeated)}."
    seen.update(rows)


def command_line() -> Iterator[str]:
    yield "# Command line"
    yield (
        "Answers go to standard output, in UTF-8; progress and notes go to standard error. The "
        "exit status is 0, or 1 for a job that failed, or 2 for a command that is misspelt."
    )
    seen: set[Row] = set()
    for name, command in commands_of(typer.main.get_command(app), "explanet"):
        flags = [each for each in command.params if each.param_type_name == "option"]
        usage = [
            each.name.upper() if each.required else f"[{each.name.upper()}]"
            for each in command.params
            if each not in flags
        ]
        yield f"## {' '.join([name, *usage])}"
        yield inspect.cleandoc(command.help)
        yield from new_rows(["Flag", "Meaning"], list(map(flag_row, flags)), seen)


def commands_of(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands_of(inner, f"{name} {word}")


def flag_row(flag: Any) -> Row:
    meaning = flag.help + choices_of(flag.type_descriptor.annotation)
    return f"`{flag.opts[0]}`", meaning + " Required." * flag.required


def choices_of(annotation: Any) -> str:
    choices = ", ".join(f"`{each}`" for each in get_args(annotation) if isinstance(each, str))
    return choices and f" One of {choices}."


def python() -> Iterator[str]:
    yield "# Python"
    public = {name: getattr(explanet, name) for name in explanet.__all__}
    functions = {name: each for name, each in public.items() if inspect.isfunction(each)}
    yield "## Functions"
    yield table(["Call", "Does"], (call_row(*each) for each in functions.items()))
    for owner in (explanet.Result, explanet.Workspace):
        yield f"## {owner.__name__}"
        yield inspect.getdoc(owner)
        members = [
            call_row(name, each)
            for name, each in vars(owner).items()
            if not name.startswith("_") and each.__doc__ and name not in INTERNAL
        ]
        yield table(["Call", "Does"], members)
    yield "## Errors"
    errors = [name for name in public if name.endswith("Error")]
    yield table(["Error", "Meaning"], ([f"`{name}`", public[name].__doc__] for name in errors))
    seen: set[Row] = set()
    for model in (
        ReadOptions, ExplainOptions, MineOptions, MetricOptions, ColumnOptions, RankOptions,
        AspectOptions, ContrastOptions, Schedule,
    ):  # fmt: skip
        yield f"## {model.__name__}"
        rows = [option_row(*each) for each in declared_fields(model)]
        yield from new_rows(["Option", "Default", "Meaning"], rows, seen)


def call_row(name: str, member: Any) -> Row:
    if isinstance(member, property | cached_property):
        return f"`{name}`", inspect.getdoc(member)
    signature = inspect.signature(member)
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    return f"`{name}{inspect.Signature(parameters)}`", inspect.getdoc(member)


def option_row(name: str, field: Any) -> Row:
    default = "" if field.default in (None, (), {}) else f"`{field.default!r}`"
    meaning = field.description + choices_of(field.annotation)
    return f"`{name}`", "required" if field.is_required() else default, meaning


def http() -> Iterator[str]:
    yield "# HTTP"
    yield (
        "Every route needs `Authorization: Bearer TOKEN`; see [the service](../service.md). A "
        "running server has each body's schema at `/docs` and `/openapi.json`."
    )
    document, rows = create_app(Mock()).openapi(), []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            query = [each for each in operation.get("parameters", ()) if each["in"] == "query"]
            takes = [each["name"] for each in query]
            takes += re.findall(r"schemas/(\w+)", str(operation.get("requestBody", "")))
            does = operation.get("description", f"{operation['summary'].capitalize()}.")
            rows.append([f"`{method.upper()} {path}`", ", ".join(takes), does])
    yield table(["Route", "Takes", "Does"], rows)


def tables() -> Iterator[str]:
    yield "# Tables"
    yield "The tables and views of a [result](../results.md). [Recipes](../sql.md) put them to use."
    database = empty_result()
    describe_views(database)
    relations = """
        SELECT table_name, comment FROM duckdb_tables()
        UNION ALL SELECT view_name, comment FROM duckdb_views() WHERE NOT internal ORDER BY 1
    """
    columns = """
        SELECT '`' || column_name || '`', data_type, coalesce(comment, '')
        FROM duckdb_columns() WHERE table_name = ? AND NOT internal ORDER BY column_index
    """
    seen: set[Row] = set()
    found = dict(database.execute(relations).fetchall())
    first = ["runs", "subgroups", "drivers", "edges", "explanations", "look_alikes"]
    for name in dict.fromkeys([*first, *found]):
        yield f"## {name}"
        yield found[name]
        rows = database.execute(columns, [name]).fetchall()
        yield from new_rows(["Column", "Type", "Meaning"], rows, seen)


PAGES: dict[str, Callable[[], Iterator[str]]] = {
    "cli.md": command_line,
    "python.md": python,
    "http.md": http,
    "tables.md": tables,
}


def page(name: str) -> str:
    return "\n\n".join(["<!-- Written by `make docs`. -->", *PAGES[name]()]) + "\n"


if __name__ == "__main__":
    for each in PAGES:
        Path(__file__).with_name(each).write_text(page(each), encoding="utf-8")
