"""The commands that run the service, and say who may use it."""

from typing import Annotated, Any

import typer

from explanet.cli.flags import JsonFlag, with_flags
from explanet.cli.output import show_records
from explanet.cli.workspace import WorkspaceFlag, opened
from explanet.model.records import Scope, Token
from explanet.model.serving import ServeOptions

commands = typer.Typer()
tokens = typer.Typer(help="Create, list and revoke tokens for the HTTP API.", no_args_is_help=True)
commands.add_typer(tokens, name="token")

TokenName = Annotated[str, typer.Argument(metavar="NAME", help="Who or what it is for.")]


@commands.command()
@with_flags(ServeOptions)
def serve(workspace: WorkspaceFlag = None, **options: Any) -> None:
    """Refresh on schedule, and serve the HTTP API and the explorer."""
    from explanet.server import serving

    serving.serve(opened(workspace), ServeOptions.of(options))


@tokens.command()
def create(
    name: TokenName,
    scope: Annotated[Scope, typer.Option(help="`write` may also refresh, add, remove.")] = "read",
    expires: Annotated[str | None, typer.Option(help="Its lifetime, such as 90d.")] = None,
    workspace: WorkspaceFlag = None,
) -> None:
    """Print a new token. It cannot be shown again."""
    print(opened(workspace).tokens.create(name, scope, expires))


@tokens.command(name="list")
def list_tokens(as_json: JsonFlag = False, workspace: WorkspaceFlag = None) -> None:
    """Show the tokens' names, scopes and lifetimes."""
    found = [each.model_dump() for each in opened(workspace).tokens.list()]
    show_records(found, list(Token.model_fields), as_json)


@tokens.command()
def revoke(name: TokenName, workspace: WorkspaceFlag = None) -> None:
    """End a token's access, also to a server that is running."""
    opened(workspace).tokens.revoke(name)
    print(f"Revoked {name}.")
