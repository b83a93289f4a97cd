"""One flag for each declared option."""

import inspect
from collections.abc import Callable, Collection
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import typer
from pydantic import BaseModel

from explanet.model.reading import ReadOptions, flag

Command = TypeVar("Command", bound=Callable[..., None])

SourceArgument = Annotated[
    str, typer.Argument(metavar="SOURCE", help="A file, glob or database URL.")
]
OutFlag = Annotated[Path | None, typer.Option(help="Save the result as this DuckDB file.")]
ReportFlag = Annotated[Path | None, typer.Option(help="Write the explorer as this HTML file.")]
JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def with_flags(
    *models: type[BaseModel], without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Fill a command's `**options` from flags. One that is not given arrives as None."""

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command)
        own = [each for each in signature.parameters.values() if each.kind != each.VAR_KEYWORD]
        flags = []
        for name, field in declared_fields(*models):
            if name in signature.parameters or name in without:
                continue
            shown = (
                field.default not in (None, (), {})
                and field.default is not False
                and not field.is_required()
            )
            default = f"  [default: {field.default}]" if shown else ""
            option = typer.Option(
                flag(name),
                help=f"{field.description}{default}",
                show_default=False,
            )
            flags.append(
                inspect.Parameter(
                    name,
                    inspect.Parameter.KEYWORD_ONLY,
                    default=inspect.Parameter.empty if field.is_required() else None,
                    annotation=Annotated[_flag_type(field.annotation), option],
                )
            )
        keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in own]
        arguments = [each for each in keywords if each.default is each.empty]
        parameters = [*arguments, *flags, *(each for each in keywords if each not in arguments)]
        command.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return decorate


def declared_fields(*models: type[BaseModel]) -> list[tuple[str, Any]]:
    """The fields in the order that readers need them: those on reading the source come last."""
    fields = {name: field for model in models for name, field in model.model_fields.items()}
    return sorted(fields.items(), key=lambda item: item[0] in ReadOptions.model_fields)


def _flag_type(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType):
        members = [member for member in get_args(annotation) if member is not NoneType]
        return _flag_type(members[0]) if len(members) == 1 else str
    if get_origin(annotation) is Annotated:
        return _flag_type(get_args(annotation)[0])
    if get_origin(annotation) in (tuple, dict):
        return list[str]
    return annotation if get_origin(annotation) in (None, Literal) else str
