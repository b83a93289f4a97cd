"""Find the segments of a table that make a metric deviate, and which of them account for it."""

from importlib import import_module
from typing import TYPE_CHECKING

from explanet.model.errors import (
    AccessError,
    BusyError,
    ColumnError,
    ExplanetError,
    LimitError,
    NotFoundError,
    OptionError,
    PredicateError,
    PublishError,
    RefreshError,
    ResultError,
    ServiceError,
    SourceError,
    WorkspaceError,
)
from explanet.model.version import VERSION as __version__  # noqa: N811

if TYPE_CHECKING:
    from explanet.analysis import (
        contrast_subspaces,
        explain,
        inspect,
        intervene,
        load,
        mine,
        outlying_aspects,
        read_table,
    )
    from explanet.client.service import Service, connect
    from explanet.network.intervention import Intervention
    from explanet.results.result import Result
    from explanet.workspace.workspace import Workspace

# These load on first use, so that `explanet --help` does not wait for Numba and DuckDB.
_HOMES = {
    "explain": "analysis",
    "contrast_subspaces": "analysis",
    "outlying_aspects": "analysis",
    "inspect": "analysis",
    "read_table": "analysis",
    "intervene": "analysis",
    "load": "analysis",
    "mine": "analysis",
    "Intervention": "network.intervention",
    "Result": "results.result",
    "Workspace": "workspace.workspace",
    "Service": "client.service",
    "connect": "client.service",
}

__all__ = [
    "AccessError",
    "BusyError",
    "ColumnError",
    "ExplanetError",
    "Intervention",
    "LimitError",
    "NotFoundError",
    "OptionError",
    "PredicateError",
    "PublishError",
    "RefreshError",
    "Result",
    "ResultError",
    "Service",
    "ServiceError",
    "SourceError",
    "Workspace",
    "WorkspaceError",
    "__version__",
    "connect",
    "contrast_subspaces",
    "explain",
    "inspect",
    "intervene",
    "load",
    "mine",
    "outlying_aspects",
    "read_table",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
