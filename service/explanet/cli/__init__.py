"""The command line: parse, call, print. Commands import the engine only when they run."""

import gc
import os
import sys
from io import TextIOWrapper
from typing import Annotated, cast

import typer

from explanet.cli import explaining, reporting, rows, serving, workspace
from explanet.cli.output import show_error
from explanet.model.errors import ExplanetError
from explanet.model.version import VERSION

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for group in (explaining, rows, reporting, workspace, serving):
    app.add_typer(group.commands)


@app.callback(invoke_without_command=True)
def explanet(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Find the segments of a table that make a metric deviate, and which of them account for it."""
    if version or not context.invoked_subcommand:
        typer.echo(f"explanet {VERSION}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str] | None = None) -> int:
    """The exit status: 0, or 1 for a job that failed, or 2 for a command that is misspelt."""
    try:
        return int(app(arguments, prog_name="explanet", standalone_mode=False) or 0)
    except ExplanetError as error:
        return _fail(str(error), 1)
    except typer.TyperException as error:
        return _fail(error.format_message(), 2)
    except MemoryError:
        return _fail("Out of memory. Try fewer --columns or a lower --max-candidates.", 1)
    except typer.Abort:
        return 130


def main() -> None:
    # Imports make many objects and no garbage. Sifting them would take a fifth of a short run.
    gc.set_threshold(100_000)
    # The locale's encoding may lack the characters of a table.
    cast(TextIOWrapper, sys.stdout).reconfigure(encoding="utf-8")
    try:
        status = run()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has what it wants. Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    gc.freeze()
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    show_error(message)
    return status
